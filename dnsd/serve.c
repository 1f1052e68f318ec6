#include <arpa/nameser.h>
#include <stdlib.h>
#include <string.h>

#include "common/role.h"
#include "dnsd/apt.h"
#include "dnsd/ask.h"
#include "dnsd/attribution.h"
#include "dnsd/lookup.h"
#include "dnsd/policy.h"
#include "dnsd/querylog.h"
#include "dnsd/serve.h"
#include "dnsd/storage.h"

#define LOCAL_TTL 60

static const struct records no_records;

static void
answer_empty(const struct request *r)
{
	request_reply(r, &(struct reply){ .records = &no_records });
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

static void
serve_unlisted(const struct request *r, enum verdict verdict, uint64_t now)
{
	const struct question *q = &r->query.question;
	enum search search = verdict == VERDICT_TYPE ? SEARCH_NONE :
						       policy_search(q, now);
	/* musl would abandon its search list at REFUSED, but not NXDOMAIN. */
	int rcode = search != SEARCH_NONE ? ns_r_nxdomain : ns_r_refused;

	if (search != SEARCH_INTERMEDIATE)
		querylog_query(q, verdict, r->cgroup);
	if (self.plan->mode == MODE_AUDIT) {
		if (search != SEARCH_INTERMEDIATE)
			attribution_would_refuse(r, verdict, now);
		lookup_answer(r, now);
	} else if (search != SEARCH_INTERMEDIATE) {
		attribution_refuse(r, verdict, rcode, now);
	} else {
		request_refuse(r, rcode);
	}
}

static void
serve_listed(const struct request *r, uint64_t now)
{
	const struct question *q = &r->query.question;

	querylog_query(q, VERDICT_ALLOWED, 0);
	/* These types carry addresses and ECH keys that we cannot check. */
	if ((q->type == TYPE_HTTPS || q->type == TYPE_SVCB) &&
	    self.plan->mode == MODE_BLOCK)
		answer_empty(r);
	else if (apt_serve(r, now) || lookup_answer(r, now))
		attribution_allowed(r, now);
}

static void
serve_verdict(const struct request *r, enum verdict verdict, uint64_t now)
{
	if (verdict == VERDICT_ALLOWED)
		serve_listed(r, now);
	else if (policy_is_hostname(&r->query.question.name))
		answer_loopback(r);
	else
		serve_unlisted(r, verdict, now);
}

static void
serve_by_policy(const struct request *r)
{
	const struct question *q = &r->query.question;
	uint64_t now = now_ms();
	enum verdict verdict = admit_question(admit, q, now, NULL);

	if (verdict == VERDICT_STORAGE &&
	    (q->type == ns_t_a || q->type == ns_t_aaaa))
		storage_authorise(r, now, serve_verdict);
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
	} else if (policy_is_localhost(name)) {
		answer_loopback(r);
	} else if (!self.plan->is_interactive || policy_is_hostname(name) ||
	    !ask_user(r, serve_by_policy)) {
		serve_by_policy(r);
	}
}
