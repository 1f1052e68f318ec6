#include <arpa/nameser.h>
#include <stdlib.h>

#include "common/hold.h"
#include "common/role.h"
#include "dnsd/attribution.h"
#include "dnsd/refusal.h"

#define RECENT_SLOTS 1024
/*
 * Allowed queries go to auditd only after this long, so that the probe's search
 * does not compete for a CPU with a quick look-up.
 */
#define DELAY_MS 2

struct refusal {
	struct request request;
	int rcode;
};

static struct msg_query_seen delayed[16];
static size_t ndelayed;

/*
 * True if the name has not been sent to auditd lately, and the rate limit lets
 * it be sent now. Names that share a slot evict each other, which at worst
 * sends one of them again.
 */
static bool
is_first(const struct request *r, bool allowed, uint64_t now)
{
	static struct rate rates[2];
	static struct recent {
		uint64_t hash;
		uint64_t until;
	} slots[RECENT_SLOTS];
	uint64_t hash = name_hash(&r->query.question.name) + allowed +
	    2 * (uint64_t)r->cgroup;
	struct recent *slot = &slots[hash % RECENT_SLOTS];

	if ((slot->hash == hash && slot->until > now) ||
	    !rate_allows(&rates[allowed], HOLD_RATE, HOLD_BURST))
		return false;
	*slot = (struct recent){ hash, now + HOLD_MEMORY_MS };
	return true;
}

static struct msg_query_seen
seen(const struct request *r, enum verdict verdict, uint64_t hold)
{
	return (struct msg_query_seen){ .hold = hold,
		.tuple = request_tuple(r),
		.name = r->query.question.name,
		.cgroup = verdict != VERDICT_ALLOWED ? r->cgroup : 0,
		.verdict = verdict };
}

static bool
offer(struct msg_query_seen msg)
{
	return chan_offer(self.peers[ROLE_AUDITD].chan, MSG_QUERY_SEEN, &msg,
	    sizeof(msg));
}

static void
on_hold_over(void *arg)
{
	struct refusal *refusal = arg;

	refusal_send(&refusal->request, refusal->rcode);
	request_unref(&refusal->request);
	free(refusal);
}

void
attribution_refuse(const struct request *r, enum verdict verdict, int rcode,
    uint64_t now)
{
	struct refusal *refusal;
	uint64_t hold;

	if (!is_first(r, false, now)) {
		refusal_send(r, rcode);
		return;
	}
	refusal = xcalloc(1, sizeof(*refusal));
	*refusal = (struct refusal){ *r, rcode };
	request_ref(r);
	hold = hold_begin(on_hold_over, refusal);
	if (!offer(seen(r, verdict, hold)))
		hold_release(hold);
}

void
attribution_would_refuse(const struct request *r, enum verdict verdict,
    uint64_t now)
{
	if (is_first(r, false, now))
		offer(seen(r, verdict, 0));
}

static void
on_delay_over(int fd, short what, void *arg)
{
	while (ndelayed > 0)
		offer(delayed[--ndelayed]);
}

void
attribution_allowed(const struct request *r, uint64_t now)
{
	static struct event *timer;

	if (ndelayed == nitems(delayed) || !is_first(r, true, now))
		return;
	if (timer == NULL)
		timer = role_timer(on_delay_over, NULL);
	delayed[ndelayed++] = seen(r, VERDICT_ALLOWED, 0);
	role_timer_soon(timer, DELAY_MS);
}
