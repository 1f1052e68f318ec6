/*
 * Recognises the names of GitHub's storage accounts. Anyone can register a name
 * of that form, so only an exact name or the profile's own pattern matches one.
 */
#ifndef COMMON_POLICY_STORAGE_H
#define COMMON_POLICY_STORAGE_H

#include "common/policy/plan.h"

/* Returns the profile's pattern for storage accounts, or NULL. */
const struct rule *storage_rule(const struct plan *);
/*
 * Returns true if the name matches the rule with one to five digits in place of
 * the last '*'. The rule may be NULL.
 */
bool storage_is_account(const struct rule *, const struct name *);

#endif
