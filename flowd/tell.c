/* What flowd says: rulings to fwd, and names to auditd. */
#include "flowd/flowd.h"

/* Connections that pass are counted for this long before auditd is woken. */
#define COUNT_MS 100

static struct msg_queue_verdicts rulings;
static bool packets_wait;
static struct msg_flow_counts counts;
static struct event *count_timer;

void
tell_flush(void)
{
	struct chan *fwd = self.peers[ROLE_FWD].chan;

	/* The kernel bounds the packets. A lost step only costs a detour. */
	if (packets_wait)
		chan_send(fwd, MSG_QUEUE_VERDICTS, &rulings, sizeof(rulings));
	else if (rulings.count > 0)
		chan_offer(fwd, MSG_QUEUE_VERDICTS, &rulings, sizeof(rulings));
	rulings.count = 0;
	packets_wait = false;
}

static void
add_ruling(struct queue_verdict ruling)
{
	if (rulings.count == nitems(rulings.verdicts))
		tell_flush();
	rulings.verdicts[rulings.count++] = ruling;
	packets_wait |= ruling.action != QUEUE_NO_PACKET;
}

void
tell_steps(const struct five_tuple *tuple, enum flow_mark marks)
{
	add_ruling((struct queue_verdict){ .marks = marks, .tuple = *tuple });
}

void
tell_fate(const struct segment *s, enum queue_action action,
    enum flow_mark marks)
{
	if (s->waits)
		add_ruling((struct queue_verdict){ .packet = s->packet,
		    .action = action,
		    .marks = marks,
		    .tuple = s->tuple });
}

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

void
tell_allowed(const struct name *name, uint16_t port)
{
	role_timer_soon(count_timer, COUNT_MS);
	for (size_t i = 0; i < counts.count; i++) {
		struct flow_count *c = &counts.names[i];

		if (c->port == port && name_compare(&c->name, name) == 0) {
			c->count++;
			return;
		}
	}
	if (counts.count == nitems(counts.names) && !offer_counts())
		counts.lost_allowed++;
	else
		counts.names[counts.count++] = (struct flow_count){ *name, port,
			1 };
}

bool
tell_seen(const struct msg_flow_seen *seen)
{
	if (chan_offer(self.peers[ROLE_AUDITD].chan, MSG_FLOW_SEEN, seen,
		sizeof(*seen)))
		return true;
	/* auditd has the kernel's word for those. */
	counts.lost_refused += seen->verdict != VERDICT_POLICY;
	role_timer_soon(count_timer, COUNT_MS);
	return false;
}

void
tell_init(void)
{
	count_timer = role_timer(on_count_time, NULL);
}

void
tell_finish(void)
{
	chan_send(self.peers[ROLE_AUDITD].chan, MSG_FLOW_COUNTS, &counts,
	    sizeof(counts));
}
