#ifndef SANDBOX_SERVER_SERVER_H
#define SANDBOX_SERVER_SERVER_H

#include "common/policy/plan.h"

/*
 * session.c: serves the one request on that socket. `job` is the plan of the
 * machine's guard, or NULL if root itself has started us for the caller.
 */
_Noreturn void session_serve(int peer, const struct plan *job);

/* narrow.c: fills in the policy and the limits, and says what it leaves out. */
void narrow(struct plan *, const struct plan *asked, const struct plan *job);

#endif
