/* Sends a question to the upstream resolvers in turn, until one answers. */
#ifndef DNSD_RESOLVER_UPSTREAM_H
#define DNSD_RESOLVER_UPSTREAM_H

#include "dnsd/resolver/chain.h"

#define UPSTREAM_SOCKETS_MAX (UPSTREAMS_MAX * LOOKUPS_MAX)

/*
 * Gets what chain_read() made of a NOERROR or NXDOMAIN reply, sound or not.
 * Both are NULL if no upstream gave such a reply, and valid only for the call.
 */
typedef void upstream_fn(void *arg, const struct chain *, struct msg_answer *);

/*
 * Asks that server, or the plan's upstreams if it is zeroed. Calls `done`
 * exactly once, possibly before it returns.
 */
void upstream_ask(const struct question *, const struct dns_server *,
    upstream_fn *done, void *arg);

#endif
