/* What the machine's network looked like just before the firewall went up. */
#ifndef FWD_SURVEY_H
#define FWD_SURVEY_H

#include "common/policy/plan.h"

#define DNS_OVER_TLS_PORT  853
#define SURVEY_SOCKETS_MAX 16384
#define UPLINKS_MAX	   64

struct old_socket {
	struct address address; /* the far end's, or the one listened on */
	uint8_t protocol;
	uint16_t local_port;
	uint16_t remote_port; /* 0 for a listener */
};

struct survey {
	uint32_t nuplinks;
	uint32_t nsockets;
	/* Bridges that lead to other machines, and not just to containers. */
	uint32_t uplinks[UPLINKS_MAX];
	struct old_socket sockets[SURVEY_SOCKETS_MAX];
};

/* Takes a sock_diag and a route socket. Failure is fatal. */
void survey_take(struct survey *, const struct plan *, int diag, int route);

#endif
