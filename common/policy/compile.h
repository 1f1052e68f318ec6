/* The policy compiler's entry point. */
#ifndef COMMON_POLICY_COMPILE_H
#define COMMON_POLICY_COMPILE_H

#include "common/policy/compiler.h"

/*
 * Reads the sources, adds the profile's rules, cuts the overrides out, and
 * reads resolv.conf. The plan is good only if problems_found() is false
 * afterwards. The caller calls profile_read() first, and drops root in between.
 */
void compile_plan(struct compiler *);

#endif
