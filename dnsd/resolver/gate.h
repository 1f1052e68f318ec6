/* Opening a storage account, on the probe's word and within the budget. */
#ifndef DNSD_RESOLVER_GATE_H
#define DNSD_RESOLVER_GATE_H

#include "proto/dns.h"
#include "proto/storage.h"

/* Sets up the probe as a peer. */
void gate_init(struct admit *);
/* The handler for dnsd's MSG_STORAGE_AUTH. */
bool gate_on_vouch(const struct message *);
/* Does that answer's CNAME chain lead through a guarded account? */
bool gate_is_bypassed(const struct msg_answer *);

#endif
