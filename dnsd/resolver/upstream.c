/*
 * The upstreams are tried in the order of resolv.conf. The next attempt begins
 * when one fails or is slow, and a slow one stays open, so the first usable
 * reply wins. A single upstream is tried twice, to make up for a lost packet.
 */
#include <arpa/nameser.h>
#include <event2/event.h>
#include <stdlib.h>

#include "common/role.h"
#include "dnsd/resolver/exchange.h"
#include "dnsd/resolver/upstream.h"

#define NEXT_AFTER_MS 1500
/* Halfway through this wait, the open attempts resend their queries. */
#define GIVE_UP_AFTER_MS 6000
/* How long the upstream that answered for a silent one is tried first. */
#define PREFER_MS 30000

struct query {
	struct question question;
	struct dns_server only; /* zeroes for the plan's upstreams */
	upstream_fn *done;
	void *arg;
	struct event *timer;
	size_t first; /* the index of the upstream to start with */
	size_t nattempts;
	size_t nopen;
	bool resent;
	struct attempt {
		struct query *query;
		struct exchange *exchange; /* NULL once it has failed */
		size_t upstream;
	} attempts[UPSTREAMS_MAX];
};

static size_t nqueries, preferred;
static uint64_t preferred_until;

static size_t
count_servers(const struct query *q)
{
	return q->only.address.family != 0 ? 1 : self.plan->dns.nupstreams;
}

static size_t
attempts_max(const struct query *q)
{
	return MAX(count_servers(q), 2);
}

static void
finish(struct query *q, const struct chain *chain, struct msg_answer *answer)
{
	/* `done` may begin another query in this one's place. */
	nqueries--;
	q->done(q->arg, chain, answer);
	for (size_t i = 0; i < q->nattempts; i++)
		exchange_free(q->attempts[i].exchange);
	event_free(q->timer);
	free(q);
}

static exchange_fn on_reply;

/* Begins the next attempt that can be sent, and fails if none is open. */
static void
try_next(struct query *q)
{
	const struct plan_dns *dns = &self.plan->dns;

	while (q->nattempts < attempts_max(q)) {
		struct attempt *a = &q->attempts[q->nattempts];
		struct dns_server server = q->only;

		a->query = q;
		a->upstream = (q->first + q->nattempts++) % count_servers(q);
		if (server.address.family == 0)
			server.address = dns->upstreams[a->upstream];
		a->exchange = exchange_start(&server, &q->question, on_reply,
		    a);
		role_timer_set(q->timer,
		    q->nattempts < attempts_max(q) ? NEXT_AFTER_MS :
						     GIVE_UP_AFTER_MS / 2);
		if (a->exchange != NULL) {
			q->nopen++;
			break;
		}
	}
	if (q->nopen == 0)
		finish(q, NULL, NULL);
}

static void
prefer_if_others_are_silent(const struct attempt *answered)
{
	for (const struct attempt *t = answered->query->attempts; t < answered;
	     t++) {
		if (t->exchange != NULL) {
			preferred = answered->upstream;
			preferred_until = now_ms() + PREFER_MS;
		}
	}
}

static void
on_reply(void *arg, const void *packet, size_t size)
{
	struct attempt *a = arg;
	struct query *q = a->query;
	struct msg_answer answer = { 0 };
	struct chain chain;

	if (packet != NULL && chain_read(&chain, &answer, packet, size) &&
	    (chain.rcode == ns_r_noerror || chain.rcode == ns_r_nxdomain)) {
		prefer_if_others_are_silent(a);
		finish(q, &chain, &answer);
		return;
	}
	exchange_free(a->exchange);
	a->exchange = NULL;
	q->nopen--;
	try_next(q);
}

static void
on_timer(int fd, short what, void *arg)
{
	struct query *q = arg;

	if (q->nattempts < attempts_max(q)) {
		try_next(q);
	} else if (!q->resent) {
		q->resent = true;
		for (size_t i = 0; i < q->nattempts; i++) {
			if (q->attempts[i].exchange != NULL)
				exchange_resend(q->attempts[i].exchange);
		}
		role_timer_set(q->timer, GIVE_UP_AFTER_MS / 2);
	} else {
		finish(q, NULL, NULL);
	}
}

void
upstream_ask(const struct question *question, const struct dns_server *server,
    upstream_fn *done, void *arg)
{
	struct query *q;

	if (nqueries == LOOKUPS_MAX) {
		done(arg, NULL, NULL);
		return;
	}
	nqueries++;
	q = xcalloc(1, sizeof(*q));
	*q = (struct query){ *question, *server, done, arg,
		role_timer(on_timer, q),
		.first = now_ms() < preferred_until ? preferred : 0 };
	try_next(q);
}
