/*
 * GitHub's storage accounts. Anyone can register a name that looks like one,
 * so no rule of the user's reaches them.
 */
#ifndef COMMON_POLICY_STORAGE_H
#define COMMON_POLICY_STORAGE_H

#include "common/policy/plan.h"

/* The profile's pattern for them; NULL if there is none. */
const struct rule *storage_rule(const struct plan *);
/* Has the name one to five digits for that rule's '*'? The rule may be NULL. */
bool storage_is_account(const struct rule *, const struct name *);

#endif
