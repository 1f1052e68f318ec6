/*
 * The CNAME and address records that the resolver has received from servers.
 * In block mode dnsd answers systemd-resolved's queries, so that daemon's reply
 * is only dnsd's word. It may open an address only if it repeats these records.
 */
#ifndef DNSD_RESOLVER_RECEIVED_H
#define DNSD_RESOLVER_RECEIVED_H

#include "proto/dns.h"

/* Beyond this many records, the oldest is forgotten. */
#define RECEIVED_MAX 32768

void received_add(const struct name *asked, const struct msg_answer *,
    uint64_t now);
/*
 * Returns true if each of the answer's aliases and addresses was received.
 * systemd-resolved also answers from /etc/hosts, so its entries count, and so
 * does a loopback address, which opens nothing.
 */
bool received_has(const struct name *asked, const struct msg_answer *,
    const struct plan_hosts *, uint64_t now);

#endif
