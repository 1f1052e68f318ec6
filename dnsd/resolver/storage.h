/*
 * The resolver's part in storage authorisation; see proto/storage.h. It asks
 * the probe who sent a query for a storage account. If that caller may use the
 * account, the resolver charges its name to the budget, which allows the name.
 */
#ifndef DNSD_RESOLVER_STORAGE_H
#define DNSD_RESOLVER_STORAGE_H

#include "proto/dns.h"
#include "proto/storage.h"

void storage_init(struct admit *);
/* True for a storage account that no exact rule lists. */
bool storage_needs_auth(const struct name *);
/* The handler for dnsd's MSG_STORAGE_AUTH. */
bool storage_on_request(const struct message *);
/* Handles the probe's reply to it. */
bool storage_on_probe_reply(const struct message *);
/*
 * True if an alias in the answer is a storage account that needs authorisation.
 * Such an answer would bypass it.
 */
bool storage_is_in_chain(const struct msg_answer *);

#endif
