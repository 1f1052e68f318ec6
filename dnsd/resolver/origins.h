/*
 * While systemd-resolved has a CNAME in its cache, it asks only for the target.
 * If its client uses nss-resolve, an audit sees nothing else of that look-up.
 * So this cache has the name from which a chain of aliases last began.
 */
#ifndef DNSD_RESOLVER_ORIGINS_H
#define DNSD_RESOLVER_ORIGINS_H

#include "proto/dns.h"

/* Stores the answer's aliases, and sends them to dnsd. */
void origins_add(const struct name *origin, const struct msg_answer *);
bool origins_find(const struct name *alias, struct name *origin);

#endif
