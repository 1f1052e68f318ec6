/*
 * A snapshot of the machine's sockets and bridges, taken just before the
 * firewall is installed. The rules let these connections and listeners go on.
 */
#ifndef FWD_SNAPSHOT_H
#define FWD_SNAPSHOT_H

#include "common/policy/plan.h"

#define DNS_OVER_TLS_PORT    853
#define SNAPSHOT_SOCKETS_MAX 16384
#define UPLINKS_MAX	     64

struct existing_socket {
	struct address address; /* the peer's, or the one listened on */
	uint8_t protocol;
	uint16_t local_port;
	uint16_t remote_port; /* 0 for a listener */
};

struct snapshot {
	uint32_t nuplinks;
	uint32_t nsockets;
	/* The indexes of bridges that lead to other machines. */
	uint32_t uplinks[UPLINKS_MAX];
	struct existing_socket sockets[SNAPSHOT_SOCKETS_MAX];
};

/*
 * Fills in the snapshot from a sock_diag and a route socket. Failure is fatal.
 */
void snapshot_take(struct snapshot *, const struct plan *, int diag, int route);

#endif
