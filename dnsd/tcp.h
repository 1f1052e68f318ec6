/* DNS over TCP. A client may send several queries without waiting. */
#ifndef DNSD_TCP_H
#define DNSD_TCP_H

#include "dnsd/request.h"

#define CONNECTIONS_MAX 960

/* Passes each query to `serve`, which is the same for every listener. */
void tcp_listen(int fd, packet_fn *serve);
/* Does nothing if the connection has been closed. */
void tcp_reply(struct connection *, const struct query *, const struct reply *);
/* A connection is not freed, or closed as idle, while it has references. */
void tcp_ref(struct connection *);
void tcp_unref(struct connection *);

#endif
