#include <bsd/sys/queue.h>
#include <stdlib.h>
#include <string.h>

#include "common/role.h"
#include "common/tree.h"
#include "dnsd/querylog.h"
#include "proto/event.h"

/* For allowed and refused questions each, so refusals cannot fill the table. */
#define COUNTERS_MAX 4096
/*
 * Shorter than NFLOG's batching delay, so that auditd learns an address's name
 * before it sees a packet to that address.
 */
#define TICK_MS		  4
#define MESSAGES_A_SECOND 100
#define MESSAGES_BURST	  200

struct counter {
	RB_ENTRY(counter) node;
	TAILQ_ENTRY(counter) entry;
	struct query_count counted;
};

static event_fn on_tick;

static int
counter_compare(const struct counter *a, const struct counter *b)
{
	if (a->counted.verdict != b->counted.verdict)
		return a->counted.verdict - b->counted.verdict;
	if (a->counted.cgroup != b->counted.cgroup)
		return a->counted.cgroup < b->counted.cgroup ? -1 : 1;
	return question_compare(&a->counted.question, &b->counted.question);
}

static RB_HEAD(counters, counter) counters;
RB_GENERATE_STATIC(counters, counter, node, counter_compare)

static TAILQ_HEAD(, counter) oldest_first = TAILQ_HEAD_INITIALIZER(
    oldest_first);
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

/*
 * In audit mode, auditd puts a connection under the name that was last asked
 * for, of those with its address. So queries are sent at once, and in order.
 */
static void
send_if_auditing(void)
{
	if (self.plan->mode == MODE_AUDIT)
		on_tick(-1, 0, NULL);
}

void
querylog_query(const struct question *q, enum verdict verdict, uint32_t cgroup)
{
	struct counter key = { .counted = { *q, verdict, .cgroup = cgroup } };
	struct counter *c = RB_FIND(counters, &counters, &key);

	if (c == NULL && *count_for(verdict) < COUNTERS_MAX) {
		c = memcpy(xcalloc(1, sizeof(*c)), &key, sizeof(*c));
		RB_INSERT(counters, &counters, c);
		TAILQ_INSERT_TAIL(&oldest_first, c, entry);
		++*count_for(verdict);
	}
	if (c != NULL)
		c->counted.count++;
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
	struct counter *c, *next;

	TAILQ_FOREACH_SAFE(c, &oldest_first, entry, next) {
		if (queries.count == nitems(queries.queries))
			break;
		queries.queries[queries.count++] = c->counted;
		RB_REMOVE(counters, &counters, c);
		TAILQ_REMOVE(&oldest_first, c, entry);
		--*count_for(c->counted.verdict);
		free(c);
	}
}

static void
queries_sent(void)
{
	memset(&queries, 0, sizeof(queries));
	queries_due = !TAILQ_EMPTY(&oldest_first);
}

/*
 * Drops the message if it is full and auditd does not take it. The report then
 * shows addresses in place of those names.
 */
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
querylog_answer(const struct name *name, const struct msg_answer *answer)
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
querylog_unresolved(const struct name *name)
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
querylog_init(void)
{
	tick = role_timer(on_tick, NULL);
}

void
querylog_finish(void)
{
	send_resolved();
	while (queries_due) {
		fill_queries();
		chan_send(self.peers[ROLE_AUDITD].chan, MSG_QUERIES, &queries,
		    sizeof(queries));
		queries_sent();
	}
}
