#include <search.h>
#include <stdlib.h>

#include "common/log.h"
#include "common/policy/policy.h"

/* The origin is left out: it does not change what a rule allows. */
static int
compare_rules(const void *left, const void *right)
{
	const struct rule *a = left, *b = right;
	int order;

	if (a->kind != b->kind)
		return a->kind - b->kind;
	order = a->kind == RULE_ADDRESS ?
	    address_compare(&a->address, &b->address) :
	    name_compare(&a->name, &b->name);
	if (order != 0)
		return order;
	if (a->prefix != b->prefix)
		return a->prefix - b->prefix;
	if (a->protocol != b->protocol)
		return a->protocol - b->protocol;
	if (a->port != b->port)
		return a->port - b->port;
	return a->budget - b->budget;
}

void
policy_add(struct policy *policy, const struct place *place,
    const struct rule *rule)
{
	struct plan *plan = policy->plan;
	struct rule **twin = tfind(rule, &policy->seen, compare_rules), *added;

	if (twin != NULL) {
		(*twin)->origin = MIN((*twin)->origin, rule->origin);
	} else if (plan->nrules < RULES_MAX) {
		added = &plan->rules[plan->nrules++];
		*added = *rule;
		if (tsearch(added, &policy->seen, compare_rules) == NULL)
			fatal("tsearch");
	} else if (!policy->full) {
		policy->full = true;
		policy->refuse(place,
		    "past the limit of 4096 rules; use networks or patterns, "
		    "or leave out what is not needed");
	}
}

bool
policy_charge(struct policy *policy, const char *source, size_t size)
{
	if (size > POLICY_TEXT_MAX - policy->text_size) {
		policy->refuse(&(struct place){ .source = source },
		    "past the limit of 1 MiB for all policy text together");
		return false;
	}
	policy->text_size += size;
	return true;
}

static void
keep(void *rule)
{
}

void
policy_finish(struct policy *policy)
{
	tdestroy(policy->seen, keep);
	policy->seen = NULL;
	qsort(policy->plan->rules, policy->plan->nrules, sizeof(struct rule),
	    compare_rules);
}
