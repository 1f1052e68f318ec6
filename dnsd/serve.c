/* What becomes of a query: answered here, refused, or looked up. */
#include <arpa/nameser.h>
#include <stdlib.h>
#include <string.h>

#include "dnsd/dnsd.h"

#define LOCAL_TTL 60

static const struct name localhost = { 11, "\11localhost" };
static const struct records no_records;

void
request_reply(const struct request *r, const struct reply *reply)
{
	if (r->connection != NULL)
		tcp_reply(r->connection, &r->query, reply);
	else
		udp_reply(r, reply);
}

void
request_refuse(const struct request *r, int rcode)
{
	request_reply(r, &(struct reply){ .rcode = rcode });
}

static void
answer_empty(const struct request *r)
{
	request_reply(r, &(struct reply){ .records = &no_records });
}

static bool
is_localhost(const struct name *name)
{
	struct name head;

	return name_compare(name, &localhost) == 0 ||
	    name_head(name, &localhost, &head);
}

/* The machine's own name, whole or as its first label. */
static bool
is_hostname(const struct name *name)
{
	const struct name *host = &self.plan->dns.hostname;

	if (host->len == 0)
		return false;
	return name_compare(name, host) == 0 ||
	    (name->len == host->wire[0] + 2 &&
		memcmp(name->wire, host->wire, name->len - 1) == 0);
}

static void
answer_loopback(const struct request *r)
{
	static struct msg_answer answer = { .naddresses = 1 };
	const struct question *q = &r->query.question;
	struct records records;
	struct address address;

	if (q->type != ns_t_a && q->type != ns_t_aaaa) {
		answer_empty(r);
		return;
	}
	answer.family = q->type == ns_t_a ? AF_INET : AF_INET6;
	address = address_loopback(answer.family);
	memcpy(answer.addresses[0], address.bytes, sizeof(address.bytes));
	records = records_from_answer(q, &answer);
	request_reply(r,
	    &(struct reply){ .ttl = LOCAL_TTL, .records = &records });
	free(records.bytes);
}

enum search {
	SEARCH_NONE,
	SEARCH_UNDER,  /* the name lies under a search domain */
	SEARCH_DETOUR, /* it is only a resolver's way to one that we serve */
};

/* Will a resolver that goes on from this search domain get to a listed name? */
static bool
is_listed_further_on(const struct question *typed, size_t domain, uint64_t now)
{
	const struct plan_dns *dns = &self.plan->dns;
	struct question next = { .type = typed->type };

	while (++domain < dns->nsearch) {
		if (name_join(&typed->name, &dns->search[domain], &next.name) &&
		    admit_peek(admit, &next, now) == VERDICT_ALLOWED)
			return true;
	}
	return admit_peek(admit, typed, now) == VERDICT_ALLOWED;
}

/* Patterns do not count, or "**" would excuse every name. */
static bool
is_short_for_listed(const struct name *typed, const struct name *domain)
{
	struct name whole;

	return name_join(typed, domain, &whole) &&
	    matcher_find(admit_matcher(admit), &whole, NULL).exact;
}

static enum search
search_kind(const struct question *q, uint64_t now)
{
	const struct plan_dns *dns = &self.plan->dns;
	enum search kind = SEARCH_NONE;

	for (size_t i = 0; i < dns->nsearch; i++) {
		struct question typed;

		if (is_short_for_listed(&q->name, &dns->search[i]))
			return SEARCH_DETOUR;
		if (!name_head(&q->name, &dns->search[i], &typed.name))
			continue;
		typed.type = q->type;
		if (is_localhost(&typed.name) || is_hostname(&typed.name) ||
		    is_listed_further_on(&typed, i, now))
			return SEARCH_DETOUR;
		kind = SEARCH_UNDER;
	}
	return kind;
}

static void
serve_unlisted(const struct request *r, enum verdict verdict, uint64_t now)
{
	const struct question *q = &r->query.question;
	enum search search = verdict == VERDICT_TYPE ? SEARCH_NONE :
						       search_kind(q, now);
	/* musl gives up its search list at a REFUSED. */
	int rcode = search != SEARCH_NONE ? ns_r_nxdomain : ns_r_refused;

	if (search != SEARCH_DETOUR)
		tally_query(q, verdict);
	if (self.plan->mode == MODE_AUDIT) {
		if (search != SEARCH_DETOUR)
			witness_would_refuse(r, verdict, now);
		lookup_answer(r, now);
	} else if (search != SEARCH_DETOUR) {
		witness_refuse(r, verdict, rcode, now);
	} else {
		request_refuse(r, rcode);
	}
}

static void
serve_listed(const struct request *r, uint64_t now)
{
	const struct question *q = &r->query.question;

	tally_query(q, VERDICT_ALLOWED);
	/* These carry addresses and ECH keys, which we could not check. */
	if ((q->type == TYPE_HTTPS || q->type == TYPE_SVCB) &&
	    self.plan->mode == MODE_BLOCK)
		answer_empty(r);
	else if (apt_serve(r, now) || lookup_answer(r, now))
		witness_waiting(r, now);
}

void
serve_verdict(const struct request *r, enum verdict verdict, uint64_t now)
{
	if (verdict == VERDICT_ALLOWED)
		serve_listed(r, now);
	else if (is_hostname(&r->query.question.name))
		answer_loopback(r);
	else
		serve_unlisted(r, verdict, now);
}

void
serve_judged(const struct request *r)
{
	const struct question *q = &r->query.question;
	uint64_t now = now_ms();
	enum verdict verdict = admit_question(admit, q, now, NULL);

	if (verdict == VERDICT_STORAGE &&
	    (q->type == ns_t_a || q->type == ns_t_aaaa))
		storage_serve(r, now);
	else
		serve_verdict(r, verdict, now);
}

void
serve(struct request *r, const void *packet, size_t size)
{
	const struct name *name = &r->query.question.name;
	int rcode = query_read(&r->query, packet, size);

	if (rcode != 0) {
		if (rcode != QUERY_IGNORE)
			request_refuse(r, rcode);
	} else if (is_localhost(name)) {
		answer_loopback(r);
	} else if (!self.plan->is_interactive || is_hostname(name) ||
	    !ask_hold(r)) {
		serve_judged(r);
	}
}
