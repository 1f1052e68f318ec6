/* What the machine's network looked like just before the firewall went up. */
#ifndef FWD_SNAPSHOT_H
#define FWD_SNAPSHOT_H

#include "common/policy/plan.h"

#define DNS_OVER_TLS_PORT    853
#define SNAPSHOT_SOCKETS_MAX 16384
#define UPLINKS_MAX	     64

struct existing_socket {
	struct address address; /* the far end's, or the one listened on */
	uint8_t protocol;
	uint16_t local_port;
	uint16_t remote_port; /* 0 for a listener */
};

struct snapshot {
	uint32_t nuplinks;
	uint32_t nsockets;
	/* Bridges that lead to other machines, and not just to containers. */
	uint32_t uplinks[UPLINKS_MAX];
	struct existing_socket sockets[SNAPSHOT_SOCKETS_MAX];
};

/* Takes a sock_diag and a route socket. Failure is fatal. */
void snapshot_take(struct snapshot *, const struct plan *, int diag, int route);

#endif
