#include <string.h>

#include "common/role.h"
#include "flowd/report.h"

/* Allowed connections are counted for this long before auditd is woken. */
#define COUNT_MS 100

static struct msg_flow_counts counts;
static struct event *count_timer;

static bool
offer_counts(void)
{
	if (!chan_offer(self.peers[ROLE_AUDITD].chan, MSG_FLOW_COUNTS, &counts,
		sizeof(counts)))
		return false;
	memset(&counts, 0, sizeof(counts));
	return true;
}

static void
on_count_time(int fd, short what, void *arg)
{
	if (!offer_counts())
		role_timer_set(count_timer, COUNT_MS);
}

static void
add_count(const struct flow_count *one)
{
	role_timer_soon(count_timer, COUNT_MS);
	for (size_t i = 0; i < counts.count; i++) {
		struct flow_count *c = &counts.names[i];

		if (memcmp(c, one, offsetof(struct flow_count, count)) == 0) {
			c->count++;
			return;
		}
	}
	if (counts.count == nitems(counts.names) && !offer_counts())
		counts.lost_allowed++;
	else
		counts.names[counts.count++] = *one;
}

void
report_allowed(const struct name *name, uint16_t port)
{
	add_count(&(struct flow_count){ .host = { .name = *name, .port = port },
	    .count = 1 });
}

void
report_proxied(const struct five_tuple *tuple, const struct target *target)
{
	add_count(&(struct flow_count){ .host = *target,
	    .proxy = tuple->destination,
	    .proxy_port = tuple->port,
	    .count = 1 });
}

bool
report_refused(const struct msg_flow_seen *seen)
{
	if (chan_offer(self.peers[ROLE_AUDITD].chan, MSG_FLOW_SEEN, seen,
		sizeof(*seen)))
		return true;
	/*
	 * A direct connection's VERDICT_POLICY also arrives by NFLOG, so do not
	 * count it as lost.
	 */
	counts.lost_refused += seen->verdict != VERDICT_POLICY ||
	    seen->host.port != 0;
	role_timer_soon(count_timer, COUNT_MS);
	return false;
}

void
report_overload(void)
{
	counts.overloaded = true;
	role_timer_soon(count_timer, COUNT_MS);
}

void
report_init(void)
{
	count_timer = role_timer(on_count_time, NULL);
}

void
report_finish(void)
{
	chan_send(self.peers[ROLE_AUDITD].chan, MSG_FLOW_COUNTS, &counts,
	    sizeof(counts));
}
