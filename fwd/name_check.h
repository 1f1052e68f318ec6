/* The name check in the firewall: its rules, and the marks that they read. */
#ifndef FWD_NAME_CHECK_H
#define FWD_NAME_CHECK_H

#include "common/policy/plan.h"
#include "fwd/nfbind.h"

/*
 * Each scope has two bits at the top of the conntrack mark, since `run` and an
 * `exec` may check the same connection. It is WAITING, then NAMED, and with
 * both bits open.
 */
#define MARK_WAITING(scope) \
	(UINT32_C(1) << ((scope) == SCOPE_COMMAND ? 28 : 30))
#define MARK_ALLOWED(scope) (MARK_WAITING(scope) << 1)
#define MARK_OPEN(scope)    (MARK_WAITING(scope) | MARK_ALLOWED(scope))
/* A flow other than TCP that was let through only to a local link. */
#define MARK_LOCAL_FLOW (UINT32_C(1) << 27)
/* Not a connection's mark, but that of a packet on its way to be rejected. */
#define MARK_RESET(scope) (MARK_OPEN(scope) | 0x7069)

/* Its first rule counts the connections that came under check. */
#define CHAIN_CHECKED "name_check_begin"

/* Adds to `table`, whose other chains and sets it uses. */
void name_check_chains(const struct plan *, const struct nf_targets *);

#endif
