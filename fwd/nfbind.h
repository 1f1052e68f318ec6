/*
 * The sockets on which the kernel shows packets. Binding one takes our
 * capability; reading it takes none, and is left to another role.
 */
#ifndef FWD_NFBIND_H
#define FWD_NFBIND_H

#include "common/util.h"

/* The NFLOG groups and NFQUEUE numbers to which the rules send packets. */
struct nf_targets {
	uint16_t log_group;  /* samples, which auditd reads */
	uint16_t hold_queue; /* refused SYNs, which fwd reads */
	uint16_t flow_group; /* flowd reads this and the next */
	uint16_t flow_queue;
	bool native_queues; /* the kernel lacks the xtables target */
};

/* Binds a free NFLOG group, and returns it. Failure is fatal. */
uint16_t nflog_bind_any(int fd, bool at_once);
/* The kernel hands over the samples that it was saving up. */
void nflog_unbind(int fd, uint16_t group);

/*
 * Binds a free NFQUEUE number, and returns it. The reader sees so many bytes
 * of each packet. Past `max_waiting` packets, or when the socket is full or
 * closed, the kernel drops them. Failure is fatal.
 */
uint16_t nfqueue_bind_any(int fd, uint32_t bytes, uint32_t max_waiting);
/* The same for a given number. False, with errno set, if it is taken. */
bool nfqueue_bind(int fd, uint16_t queue, uint32_t bytes, uint32_t max_waiting);
/*
 * NF_ACCEPT, NF_DROP or NF_REPEAT, for the packet with this id (in host
 * order). If the packet is gone, the socket's reader gets an NLMSG_ERROR.
 */
void nfqueue_verdict(int fd, uint16_t queue, uint32_t packet, uint32_t verdict);
/* NF_REPEAT, with the whole of the packet's own mark replaced. */
void nfqueue_repeat_marked(int fd, uint16_t queue, uint32_t packet,
    uint32_t mark);
void nfqueue_drop_all(int fd, uint16_t queue);

#endif
