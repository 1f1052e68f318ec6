/*
 * An exchange sends one question to one server, and waits for the reply. It
 * uses UDP, and TCP if that reply is truncated. It has no timer of its own.
 */
#ifndef DNSD_RESOLVER_EXCHANGE_H
#define DNSD_RESOLVER_EXCHANGE_H

#include "proto/dns.h"

struct exchange;

/*
 * Gets a reply whose sender, id and question match the query, or NULL if the
 * exchange has failed. It must call exchange_free(), after which `packet` is no
 * longer valid.
 */
typedef void exchange_fn(void *arg, const void *packet, size_t);

/* Returns NULL, and does not call `done`, if the query cannot be sent. */
struct exchange *exchange_start(const struct dns_server *server,
    const struct question *, exchange_fn *done, void *arg);
/* Sends the UDP query again. Does nothing once the exchange uses TCP. */
void exchange_resend(struct exchange *);
/* Ends the exchange at any stage. The argument may be NULL. */
void exchange_free(struct exchange *);

#endif
