/*
 * Resolves a question to the end of its CNAME chain. A recursive upstream gives
 * the whole chain in one reply, and is then asked nothing more, since one that
 * filters names may refuse the aliases. Other servers may stop at an alias. We
 * then ask for that alias, and join the replies.
 */
#ifndef DNSD_RESOLVER_RESOLVE_H
#define DNSD_RESOLVER_RESOLVE_H

#include "dnsd/resolver/upstream.h"

/* As upstream_ask(), but `done` gets the joined replies. */
void resolve(const struct question *, const struct dns_server *,
    upstream_fn *done, void *arg);

#endif
