/*
 * systemd-resolved and the resolver relay the queries of others. The report
 * must count such a query only once, for the process that sent it first.
 */
#ifndef DNSD_RELAY_H
#define DNSD_RELAY_H

#include "common/five_tuple.h"
#include "proto/dns.h"

/* Notes that the packet is a relay's query, and leaves by that interface. */
void relay_add(const struct five_tuple *, uint32_t interface);
/* Returns the server that a relay asked from this source, or else NULL. */
const struct dns_server *relay_server(const struct five_tuple *);

/* Notes that a relay is about to ask for the name. */
void relay_expect(const struct name *);
/* Handles MSG_DNS_ALIAS. */
bool relay_on_alias(const struct message *);
/* True if a relay's question only repeats one that has been counted. */
bool relay_is_repeat(const struct question *);

#endif
