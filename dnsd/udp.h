/* DNS over UDP. Queries are read, and replies sent, in batches. */
#ifndef DNSD_UDP_H
#define DNSD_UDP_H

#include "dnsd/request.h"

/* Passes each datagram to `serve`, which is the same for every listener. */
void udp_listen(int fd, packet_fn *serve);
/* Queues the reply. It is sent at the end of this turn of the event loop. */
void udp_reply(const struct request *, const struct reply *);

#endif
