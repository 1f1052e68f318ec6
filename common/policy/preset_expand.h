/* Turns an @preset into rules. */
#ifndef COMMON_POLICY_PRESET_EXPAND_H
#define COMMON_POLICY_PRESET_EXPAND_H

#include "common/policy/policy.h"

/*
 * Serves as struct policy's `expand`. The policy's context must be the
 * compiler, which keeps the result in `expansions`. A preset is expanded only
 * once.
 */
void preset_expand(struct policy *, const struct location *);

#endif
