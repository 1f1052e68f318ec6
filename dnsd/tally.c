/*
 * What dnsd tells auditd. Repeats are added up here and sent on a timer, so
 * that no query waits for auditd and no flood can keep it busy.
 */
#include <bsd/sys/queue.h>
#include <stdlib.h>
#include <string.h>

#include "common/tree.h"
#include "dnsd/dnsd.h"
#include "proto/event.h"

/* Allowed and refused questions each; junk cannot crowd out the former. */
#define TALLIES_MAX 4096
/* Sooner than the kernel hands auditd a packet to one of these addresses. */
#define TICK_MS		  4
#define MESSAGES_A_SECOND 100
#define MESSAGES_BURST	  200

struct tally {
	RB_ENTRY(tally) node;
	TAILQ_ENTRY(tally) entry;
	struct query_count counted;
};

static event_fn on_tick;

static int
tally_order(const struct tally *a, const struct tally *b)
{
	if (a->counted.verdict != b->counted.verdict)
		return a->counted.verdict - b->counted.verdict;
	return question_compare(&a->counted.question, &b->counted.question);
}

static RB_HEAD(tallies, tally) tallies;
RB_GENERATE_STATIC(tallies, tally, node, tally_order)

static TAILQ_HEAD(, tally) in_order = TAILQ_HEAD_INITIALIZER(in_order);
static size_t nallowed, nrefused;
static struct msg_queries queries;
static bool queries_due;
static struct msg_resolved resolved;
static struct event *tick;

static size_t *
count_for(enum verdict verdict)
{
	return verdict == VERDICT_ALLOWED ? &nallowed : &nrefused;
}

/* Only the order tells auditd which name of an address a packet was for. */
static void
send_if_auditing(void)
{
	if (self.plan->mode == MODE_AUDIT)
		on_tick(-1, 0, NULL);
}

void
tally_query(const struct question *q, enum verdict verdict)
{
	struct tally key = { .counted = { *q, verdict } };
	struct tally *t = RB_FIND(tallies, &tallies, &key);

	if (t == NULL && *count_for(verdict) < TALLIES_MAX) {
		t = memcpy(xcalloc(1, sizeof(*t)), &key, sizeof(*t));
		RB_INSERT(tallies, &tallies, t);
		TAILQ_INSERT_TAIL(&in_order, t, entry);
		++*count_for(verdict);
	}
	if (t != NULL)
		t->counted.count++;
	else
		queries.unretained[verdict]++;
	if (!queries_due)
		role_timer_soon(tick, TICK_MS);
	queries_due = true;
	send_if_auditing();
}

static void
fill_queries(void)
{
	struct tally *t, *next;

	TAILQ_FOREACH_SAFE(t, &in_order, entry, next) {
		if (queries.count == nitems(queries.queries))
			break;
		queries.queries[queries.count++] = t->counted;
		RB_REMOVE(tallies, &tallies, t);
		TAILQ_REMOVE(&in_order, t, entry);
		--*count_for(t->counted.verdict);
		free(t);
	}
}

static void
queries_sent(void)
{
	memset(&queries, 0, sizeof(queries));
	queries_due = !TAILQ_EMPTY(&in_order);
}

/* If this is lost, the report shows an address in place of a name. */
static void
send_resolved(void)
{
	if (resolved.count == 0)
		return;
	if (chan_offer(self.peers[ROLE_AUDITD].chan, MSG_RESOLVED, &resolved,
		sizeof(resolved)) ||
	    resolved.count == nitems(resolved.names))
		memset(&resolved, 0, sizeof(resolved));
}

void
tally_answer(const struct name *name, const struct msg_answer *answer)
{
	for (size_t i = 0; i < answer->naddresses;) {
		struct resolved *r = &resolved.names[resolved.count++];

		r->name = *name;
		r->family = answer->family;
		r->count = MIN(answer->naddresses - i, nitems(r->addresses));
		memcpy(r->addresses, answer->addresses[i],
		    r->count * sizeof(r->addresses[0]));
		i += r->count;
		if (resolved.count == nitems(resolved.names))
			send_resolved();
	}
	role_timer_soon(tick, TICK_MS);
	send_if_auditing();
}

void
tally_unresolved(const struct name *name)
{
	chan_offer(self.peers[ROLE_AUDITD].chan, MSG_UNRESOLVED, name,
	    sizeof(*name));
}

static void
on_tick(int fd, short what, void *arg)
{
	static struct rate rate;
	struct chan *auditd = self.peers[ROLE_AUDITD].chan;

	send_resolved();
	while (queries_due &&
	    rate_allows(&rate, MESSAGES_A_SECOND, MESSAGES_BURST)) {
		fill_queries();
		if (!chan_offer(auditd, MSG_QUERIES, &queries, sizeof(queries)))
			break;
		queries_sent();
	}
	if (queries_due || resolved.count > 0)
		role_timer_soon(tick, 1000 / MESSAGES_A_SECOND);
}

void
tally_init(void)
{
	tick = role_timer(on_tick, NULL);
}

void
tally_finish(void)
{
	send_resolved();
	while (queries_due) {
		fill_queries();
		chan_send(self.peers[ROLE_AUDITD].chan, MSG_QUERIES, &queries,
		    sizeof(queries));
		queries_sent();
	}
}
