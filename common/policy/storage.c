#include <ctype.h>
#include <string.h>

#include "common/policy/host_match.h"
#include "common/policy/storage.h"

#define DIGITS_MAX 5

const struct rule *
storage_rule(const struct plan *plan)
{
	for (size_t i = 0; i < plan->nrules; i++) {
		if (plan->rules[i].flags & RULE_FOR_WORKER)
			return &plan->rules[i];
	}
	return NULL;
}

/* This relies on the pattern's '*' being the last byte of its first label. */
bool
storage_is_account(const struct rule *rule, const struct name *name)
{
	size_t star, last = name->wire[0];

	if (rule == NULL || (star = rule->name.wire[0]) > last ||
	    last >= star + DIGITS_MAX)
		return false;
	for (size_t i = star; i <= last; i++) {
		if (!isdigit(name->wire[i]))
			return false;
	}
	return pattern_matches(&rule->name, name);
}
