#include <arpa/nameser.h>

#include "auditd/attempts.h"
#include "auditd/name_cache.h"
#include "auditd/obstacle.h"
#include "auditd/storage_accounts.h"
#include "auditd/queries.h"
#include "auditd/services.h"
#include "auditd/usage.h"
#include "common/role.h"

/*
 * Returns true for a reverse look-up. Its refusal is not a violation, because
 * no allowlist could name every address that a job may look up.
 */
static bool
is_reverse(const struct question *q)
{
	static const struct name ipv4 = { 14, "\7in-addr\4arpa" };
	static const struct name ipv6 = { 10, "\3ip6\4arpa" };
	struct name labels;

	return q->type == ns_t_ptr &&
	    (name_head(&q->name, &ipv4, &labels) ||
		name_head(&q->name, &ipv6, &labels));
}

static void
count_identified(const struct refusal *r)
{
	/* The totals of the other verdicts become advice to the job's owner. */
	enum verdict verdict = r->attempt.service != 0 ? VERDICT_POLICY :
							 r->attempt.verdict;

	evidence->queries[verdict] += r->count;
	if (!attempts_count(&r->attempt, r->count))
		evidence->unretained[verdict] += r->count;
	evidence_changed();
}

static void
count_query(const struct query_count *q)
{
	struct attempt attempt = { .name = q->question.name,
		.verdict = q->verdict,
		.number = q->question.type };

	if (q->verdict == VERDICT_POLICY && is_reverse(&q->question))
		attempt.verdict = VERDICT_TYPE;
	/*
	 * Count apt's SRV query in the row of its host, unless a rule lists the
	 * service name itself.
	 */
	if (q->verdict == VERDICT_ALLOWED &&
	    !usage_match(&attempt.name, NULL).service)
		attempt.name = usage_host(&attempt);
	if ((attempt.number == ns_t_a || attempt.number == ns_t_aaaa) &&
	    (q->verdict == VERDICT_ALLOWED || self.plan->mode == MODE_AUDIT))
		name_cache_add_query(&attempt.name,
		    q->verdict == VERDICT_ALLOWED);
	attempt.obstacle = obstacle_of_query(&attempt);
	/* Whatever "picket exec" runs is a step, even without a runner. */
	if (self.plan->scope == SCOPE_COMMAND)
		storage_accounts_note_step(&attempt.name);
	services_identify((struct refusal){ .attempt = attempt,
			      .count = q->count,
			      .cgroup = q->cgroup },
	    count_identified);
}

bool
queries_on_counts(const struct message *m)
{
	const struct msg_queries *msg = m->body;

	if (msg->count > nitems(msg->queries))
		return false;
	for (size_t v = 0; v < VERDICTS; v++) {
		evidence->queries[v] += msg->unretained[v];
		evidence->unretained[v] += msg->unretained[v];
	}
	for (size_t i = 0; i < msg->count; i++) {
		const struct query_count *q = &msg->queries[i];

		if (q->verdict >= VERDICTS || !name_valid(&q->question.name) ||
		    (q->verdict == VERDICT_ALLOWED && q->cgroup != 0))
			return false;
		count_query(q);
	}
	evidence_changed();
	return true;
}

bool
queries_on_resolved(const struct message *m)
{
	const struct msg_resolved *msg = m->body;

	if (msg->count > nitems(msg->names))
		return false;
	for (const struct resolved *r = msg->names; r < &msg->names[msg->count];
	     r++) {
		if (r->count > nitems(r->addresses) || !name_valid(&r->name) ||
		    (r->family != AF_INET && r->family != AF_INET6))
			return false;
		for (size_t i = 0; i < r->count; i++) {
			struct address address = address_from_bytes(r->family,
			    r->addresses[i]);

			name_cache_add_address(&address, &r->name);
		}
	}
	return true;
}
