/*
 * The plan that is enforced starts as zeroes, and gets only the fields named
 * here. The machine's own firewall judges the sandbox's packets as well, so
 * nothing but the choice of the upstream could widen what the job may reach.
 */
#include <stdlib.h>
#include <string.h>

#include "common/log.h"
#include "common/policy/match.h"
#include "common/policy/policy.h"
#include "sandbox/server/server.h"

#define WARNINGS_MAX 20

/* The platform's addresses are its metadata and its agents' services. */
static bool
is_platforms_own(const struct rule *rule)
{
	return rule->origin == ORIGIN_PLATFORM && rule->kind == RULE_ADDRESS;
}

static bool
is_for_sandboxes(const struct rule *rule)
{
	return !is_platforms_own(rule) &&
	    !(rule->flags & (RULE_FOR_ROOT | RULE_FOR_WORKER));
}

static bool
holds_byte(const struct name *name, int byte)
{
	/* No length is as high as a '_'. */
	return memchr(name->wire, byte, name->len) != NULL;
}

/* A '*' of the inner one must fall under a '*' of the outer, as a '_' would. */
static bool
pattern_covers(const struct name *outer, const struct name *inner)
{
	bool outer_is_deep = memcmp(outer->wire, "\2**", 3) == 0;
	bool inner_is_deep = memcmp(inner->wire, "\2**", 3) == 0;
	struct name sample = *inner;

	if (holds_byte(outer, '_') || (inner_is_deep && !outer_is_deep))
		return false;
	for (uint8_t *l = sample.wire; l[0] != 0; l += l[0] + 1) {
		for (size_t i = 1; i <= l[0]; i++)
			l[i] = l[i] == '*' ? '_' : l[i];
	}
	return pattern_matches(outer, &sample);
}

static bool
covers(const struct rule *outer, const struct rule *inner)
{
	if (outer->protocol != inner->protocol || outer->port != inner->port)
		return false;
	if (rule_compare_hosts(outer, inner) == 0)
		return true;
	if (outer->kind == RULE_ADDRESS && inner->kind == RULE_ADDRESS)
		return outer->prefix <= inner->prefix &&
		    address_within(&inner->address, &outer->address,
			outer->prefix);
	if (outer->kind == RULE_PATTERN && inner->kind == RULE_NAME)
		return pattern_matches(&outer->name, &inner->name);
	return outer->kind == RULE_PATTERN && inner->kind == RULE_PATTERN &&
	    pattern_covers(&outer->name, &inner->name);
}

static bool
job_allows(const struct plan *job, const struct rule *rule)
{
	if (job == NULL || job->mode == MODE_AUDIT)
		return true;
	for (size_t i = 0; i < job->noverrides; i++) {
		struct rule closed = job->overrides[i].rule;

		closed.protocol = rule->protocol;
		closed.port = rule->port;
		if (override_covers_port(&job->overrides[i], rule) &&
		    covers(&closed, rule))
			return false;
	}
	for (size_t i = 0; i < job->nrules; i++) {
		if (is_for_sandboxes(&job->rules[i]) &&
		    covers(&job->rules[i], rule))
			return true;
	}
	return false;
}

static void
keep(struct plan *plan, const struct rule *rule)
{
	struct rule *kept = &plan->rules[plan->nrules];

	if (plan->nrules++ == RULES_MAX)
		fatalx("past the limit of %d rules", RULES_MAX);
	*kept = *rule;
	kept->budget = BUDGET_USER;
	kept->flags = is_platforms_own(rule) ? RULE_FOR_ROOT : 0;
}

/* A rule for root alone closes its address, even within a listed network. */
static void
close_platform(struct plan *plan, const struct plan *from)
{
	for (size_t i = 0; from != NULL && i < from->nrules; i++) {
		if (is_platforms_own(&from->rules[i]))
			keep(plan, &from->rules[i]);
	}
}

static int
compare_closed_first(const void *a, const void *b)
{
	int order = rule_compare(a, b);

	return order != 0 ?
	    order :
	    ((const struct rule *)b)->flags - ((const struct rule *)a)->flags;
}

/* Of an entry that is wider than the job's, those of the job's are left. */
static void
keep_part(struct plan *plan, const struct rule *asked, const struct plan *job)
{
	static unsigned warnings;
	char text[NAME_TEXT_MAX];
	size_t before = plan->nrules;

	for (size_t i = 0; i < job->nrules; i++) {
		if (is_for_sandboxes(&job->rules[i]) &&
		    covers(asked, &job->rules[i]))
			keep(plan, &job->rules[i]);
	}
	if (warnings++ < WARNINGS_MAX)
		log_warnx("warning: %s is beyond the job's policy, and %s",
		    destination_entry(asked, text),
		    plan->nrules == before ?
			"is dropped" :
			"is dropped but for what the job lists");
	else if (warnings == WARNINGS_MAX + 1)
		log_warnx("warning: more entries are dropped");
}

static void
narrow_rules(struct plan *plan, const struct plan *asked,
    const struct plan *job)
{
	size_t count;

	for (const struct rule *r = asked->rules;
	     r < &asked->rules[asked->nrules]; r++) {
		if (!is_for_sandboxes(r))
			continue;
		if (job_allows(job, r))
			keep(plan, r);
		else
			keep_part(plan, r, job);
	}
	close_platform(plan, asked);
	close_platform(plan, job);
	qsort(plan->rules, plan->nrules, sizeof(plan->rules[0]),
	    compare_closed_first);
	count = plan->nrules;
	plan->nrules = MIN(count, 1);
	for (size_t i = 1; i < count; i++) {
		if (rule_compare(&plan->rules[i - 1], &plan->rules[i]) != 0)
			plan->rules[plan->nrules++] = plan->rules[i];
	}
}

void
narrow(struct plan *plan, const struct plan *asked, const struct plan *job)
{
	plan->scope = SCOPE_COMMAND;
	plan->mode = asked->mode;
	plan->name_check = asked->sandbox.network != NETWORK_HOST &&
	    (asked->name_check || (job != NULL && job->name_check));
	plan->report.fail_on_violation = asked->report.fail_on_violation != 0;
	plan->report.is_kept = true;
	plan->budgets[BUDGET_USER] = asked->budgets[BUDGET_USER];
	memcpy(plan->id, asked->id, strlen(asked->id));
	/* A resolver may reach its upstream, so the job's plan names it. */
	plan->dns = job != NULL ? job->dns : asked->dns;
	plan->sandbox.network = asked->sandbox.network;
	plan->sandbox.limits = asked->sandbox.limits;
	plan->noverrides = asked->noverrides;
	memcpy(plan->overrides, asked->overrides,
	    asked->noverrides * sizeof(plan->overrides[0]));
	narrow_rules(plan, asked, job);
}
