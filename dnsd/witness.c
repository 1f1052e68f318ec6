/*
 * Having the process behind a query named. Only the first query for a name is
 * shown to auditd, and only a refusal waits for the outcome.
 */
#include <arpa/nameser.h>
#include <stdlib.h>

#include "common/hold.h"
#include "dnsd/dnsd.h"

#define MEMORY_SLOTS 1024
/* A look-up that ends sooner is not made to share the processor. */
#define SLOW_MS 2

struct refusal {
	struct request request;
	int rcode;
};

static struct msg_query_seen waiting[16];
static size_t nwaiting;

/* Two names with one slot only make each other look new. */
static bool
is_first(const struct request *r, bool allowed, uint64_t now)
{
	static struct rate rates[2];
	static struct memory {
		uint64_t hash;
		uint64_t until;
	} slots[MEMORY_SLOTS];
	const struct name *name = &r->query.question.name;
	struct memory *slot;
	uint64_t hash = allowed;

	for (size_t i = 0; i < name->len; i++)
		hash = 33 * hash + name->wire[i];
	slot = &slots[hash % MEMORY_SLOTS];
	if ((slot->hash == hash && slot->until > now) ||
	    !rate_allows(&rates[allowed], HOLD_RATE, HOLD_BURST))
		return false;
	*slot = (struct memory){ hash, now + HOLD_MEMORY_MS };
	return true;
}

struct five_tuple
request_tuple(const struct request *r)
{
	struct five_tuple tuple = { .port = NS_DEFAULTPORT,
		.protocol = r->connection != NULL ? IPPROTO_TCP : IPPROTO_UDP };

	tuple.source = address_from_socket(&r->route.client,
	    &tuple.source_port);
	return tuple;
}

static struct msg_query_seen
seen(const struct request *r, enum verdict verdict, uint64_t hold)
{
	return (struct msg_query_seen){ .hold = hold,
		.tuple = request_tuple(r),
		.name = r->query.question.name,
		.verdict = verdict };
}

static bool
show(struct msg_query_seen msg)
{
	return chan_offer(self.peers[ROLE_AUDITD].chan, MSG_QUERY_SEEN, &msg,
	    sizeof(msg));
}

static void
on_hold_over(void *arg)
{
	struct refusal *refusal = arg;

	request_refuse(&refusal->request, refusal->rcode);
	request_release(&refusal->request);
	free(refusal);
}

void
witness_refuse(const struct request *r, enum verdict verdict, int rcode,
    uint64_t now)
{
	struct refusal *refusal;
	uint64_t hold;

	if (!is_first(r, false, now)) {
		request_refuse(r, rcode);
		return;
	}
	refusal = xcalloc(1, sizeof(*refusal));
	*refusal = (struct refusal){ *r, rcode };
	request_hold(r);
	hold = hold_begin(on_hold_over, refusal);
	if (!show(seen(r, verdict, hold)))
		hold_release(hold);
}

void
witness_would_refuse(const struct request *r, enum verdict verdict,
    uint64_t now)
{
	if (is_first(r, false, now))
		show(seen(r, verdict, 0));
}

static void
on_slow(int fd, short what, void *arg)
{
	while (nwaiting > 0)
		show(waiting[--nwaiting]);
}

void
witness_waiting(const struct request *r, uint64_t now)
{
	static struct event *slow;

	if (nwaiting == nitems(waiting) || !is_first(r, true, now))
		return;
	if (slow == NULL)
		slow = role_timer(on_slow, NULL);
	waiting[nwaiting++] = seen(r, VERDICT_ALLOWED, 0);
	role_timer_soon(slow, SLOW_MS);
}
