#ifndef FLOWD_SEGMENT_H
#define FLOWD_SEGMENT_H

#include "common/five_tuple.h"
#include "common/netlink.h"

/* A TCP segment that the kernel has sent us by NFQUEUE or NFLOG. */
struct segment {
	struct five_tuple tuple; /* the client is the source, even in a reply */
	struct cursor payload;
	uint32_t packet; /* its id in the queue */
	uint32_t seq;
	uint32_t ack;
	uint8_t flags;
	bool queued;   /* it awaits a verdict; otherwise it is an NFLOG copy */
	bool has_mark; /* it is queued, and its packet mark is not 0 */
	bool reply;    /* the server sent it */
	bool unlisted; /* in audit mode: no grant covers its destination */
};

/* Decodes a netlink message. Returns false if it has no whole TCP segment.
 * `queued` and `packet` are set even then, so that the caller can drop the
 * packet. */
bool segment_read(const struct nlmsghdr *, struct segment *);

#endif
