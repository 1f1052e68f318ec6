/* From the ends of a packet to the socket that sent it. */
#ifndef AUDITD_PROBE_SOCKETS_H
#define AUDITD_PROBE_SOCKETS_H

#include "proto/probe.h"

struct sender {
	unsigned
	    count; /* of the sockets that fit; the rest is the last one's */
	uint32_t inode;
	uint64_t cgroup;
	bool connected; /* so that it alone can have sent from that address */
	bool foreign;	/* in another network namespace */
};

/* Call it before confine(). */
void sockets_init(void);
struct sender sockets_find(const struct msg_find_actor *);

#endif
