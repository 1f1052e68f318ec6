/* Asking the machine's resolvers, through libunbound. */
#ifndef DNSD_RESOLVER_UPSTREAM_H
#define DNSD_RESOLVER_UPSTREAM_H

#include "proto/dns.h"

/* The most descriptors that this needs. */
#define UPSTREAM_FILES (UPSTREAMS_MAX * 600)

/* Called once, maybe at once. `packet` is NULL if no upstream gave a reply. */
typedef void upstream_fn(void *arg, const void *packet, size_t);

/* Needs /proc, so it comes before the chroot. */
void upstream_init(void);
/* Spends the milliseconds that would else delay the first question. */
void upstream_warm(void);
void upstream_ask(const struct question *, upstream_fn *, void *arg);

#endif
