/*
 * Compiles the policy in a child process that runs as the job's user, so that
 * root parses none of it.
 */
#ifndef CLI_UNPRIVILEGED_H
#define CLI_UNPRIVILEGED_H

#include "common/policy/compiler.h"

/*
 * Returns a sealed memfd with the plan. If the child finds problems, it prints
 * them, and both processes exit.
 */
int compile_unprivileged(struct compiler *);

#endif
