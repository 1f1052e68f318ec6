#ifndef SANDBOX_SERVER_SERVER_H
#define SANDBOX_SERVER_SERVER_H

#include "common/policy/plan.h"

/*
 * Serves the one request on that socket. `job` is the plan of the machine's
 * guard, or NULL if root itself has started us for the caller.
 */
_Noreturn void session_serve(int peer, const struct plan *job);

/*
 * Fills in a zeroed plan with as much of the request as the job's policy
 * allows, and warns of each rule that it drops. `job` may be NULL.
 */
void narrow(struct plan *, const struct plan *request, const struct plan *job);

#endif
