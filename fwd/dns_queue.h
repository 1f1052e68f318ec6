/* The queue in which DNS packets wait until dnsd has seen a copy. */
#ifndef FWD_DNS_QUEUE_H
#define FWD_DNS_QUEUE_H

#include "common/netlink.h"
#include "proto/chan.h"

/* A packet with this priority has its sender's cgroup as its mark. */
#define MARK_IS_CGROUP 0x30690000

/* Binds the queue: a free number if `*queue` is 0, and otherwise that one. */
void dns_queue_start(int fd, uint16_t *queue);
/* Takes a packet from the socket. Returns false if it is another queue's. */
bool dns_queue_take(const struct nlmsghdr *);
/* Handles MSG_DNS_ACCEPT. */
bool dns_queue_on_accept(const struct message *);

#endif
