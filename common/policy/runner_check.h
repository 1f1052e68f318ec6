/* Refuses a policy that would cut the runner off from its service. */
#ifndef COMMON_POLICY_RUNNER_CHECK_H
#define COMMON_POLICY_RUNNER_CHECK_H

#include "common/policy/admit.h"
#include "common/policy/compiler.h"

/* Does the finished plan let the job reach this one host and port? */
bool route_is_allowed(const struct plan *, struct admit *, const struct rule *);
/*
 * Returns true if the plan is to filter the runner's own connections, or is a
 * preview of such a plan.
 */
bool runner_check_applies(const struct compiler *);
/* Notes a problem for what the finished plan lacks, and says what to add. */
void runner_check(const struct compiler *);

#endif
