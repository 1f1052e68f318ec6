#ifndef FWD_GRANT_H
#define FWD_GRANT_H

#include "proto/dns.h"

/* Clients go on using an address for a while after its TTL. */
#define GRACE_MS 30000
/* For longer, where the address is of use only with the name. */
#define CHECKED_GRACE_MS (15 * 60000)

/* Could a resolver that keeps to the plan have asked for this? */
bool grant_valid(const struct plan *, const struct msg_answer *);
/*
 * Opens the rules' ports on the answers' addresses, all or none. True once
 * the kernel has shown each of them open for long enough.
 */
bool grant_apply(const struct plan *, const struct msg_answer *, size_t count);
/* The handler for MSG_BINDINGS. */
bool grant_on_bindings(const struct message *);

#endif
