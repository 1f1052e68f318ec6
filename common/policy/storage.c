#include <ctype.h>
#include <string.h>

#include "common/policy/host_match.h"
#include "common/policy/storage.h"
#include "common/policy/text.h"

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

/* This relies on the pattern's first label ending in a letter and a '*'. */
bool
storage_is_account(const struct rule *rule, const struct name *name)
{
	size_t len = name->wire[0], digits = 0;

	if (rule == NULL)
		return false;
	while (digits < len && isdigit(name->wire[len - digits]))
		digits++;
	return digits > 0 && digits <= DIGITS_MAX &&
	    wildcard_matches((const char *)&rule->name.wire[1],
		rule->name.wire[0] - 1, (const char *)&name->wire[1],
		len - digits) &&
	    pattern_matches(&rule->name, name);
}
