/*
 * The sockets on which the kernel shows packets. Binding one takes our
 * capability; reading it takes none, and is left to another role.
 */
#ifndef FWD_TAP_H
#define FWD_TAP_H

#include "common/util.h"

/* Binds a free NFLOG group, and returns it. Failure is fatal. */
uint16_t tap_bind_log(int fd, bool at_once);
/* The kernel hands over the samples that it was saving up. */
void tap_unbind_log(int fd, uint16_t group);

/*
 * Binds a free NFQUEUE number, and returns it. The reader sees so many bytes
 * of each packet. Past `max_waiting` packets, or when the socket is full or
 * closed, the kernel drops them. Failure is fatal.
 */
uint16_t tap_bind_queue(int fd, uint32_t bytes, uint32_t max_waiting);
/* The same for a given number. False, with errno set, if it is taken. */
bool tap_claim_queue(int fd, uint16_t queue, uint32_t bytes,
    uint32_t max_waiting);
/*
 * NF_ACCEPT, NF_DROP or NF_REPEAT, for the packet with this id (in host
 * order). If the packet is gone, the socket's reader gets an NLMSG_ERROR.
 */
void tap_verdict(int fd, uint16_t queue, uint32_t packet, uint32_t verdict);
/* NF_REPEAT, with the whole of the packet's own mark replaced. */
void tap_repeat_marked(int fd, uint16_t queue, uint32_t packet, uint32_t mark);
void tap_drop_all(int fd, uint16_t queue);

#endif
