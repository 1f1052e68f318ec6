#ifndef FLOWD_SOCKS_H
#define FLOWD_SOCKS_H

#include "flowd/stream.h"

/* Parses a client's whole handshake. HEAD_OTHER means that it is no SOCKS. */
enum head_status socks_read(struct stream *, struct cursor, bool ended,
    struct piece *);
/* Returns true once a SOCKS 5 server has answered the request. */
bool socks_has_replied(const struct stream *);

#endif
