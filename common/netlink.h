/*
 * Netlink requests, on top of libmnl. The kernel handles a request during
 * send(2), and a dump during recv(2), so none of these functions blocks.
 */
#ifndef COMMON_NETLINK_H
#define COMMON_NETLINK_H

#include <libmnl/libmnl.h>

#include "common/util.h"

#define NETLINK_MESSAGE_MAX (65536 + 4096)

/* A growing buffer of netlink messages. A zeroed one is empty. */
struct nlbuf {
	char *data;
	size_t used;
	size_t size;
};

/* Returns room for one more message, of up to NETLINK_MESSAGE_MAX bytes. */
char *nlbuf_reserve(struct nlbuf *);
/* Keeps the message that was built in that room. */
void nlbuf_commit(struct nlbuf *);
void nlbuf_append(struct nlbuf *, const struct nlbuf *);
void nlbuf_free(struct nlbuf *);
/* Returns the next message, or for NULL the first. Returns NULL at the end. */
const struct nlmsghdr *nlbuf_next(const struct nlbuf *,
    const struct nlmsghdr *);

#define NLBUF_FOREACH(nlh, list)                                    \
	for (const struct nlmsghdr *(nlh) = nlbuf_next(list, NULL); \
	     (nlh) != NULL; (nlh) = nlbuf_next(list, nlh))

/* Begins a request with the header that its type has. */
struct nlmsghdr *netlink_begin(struct nlbuf *, uint16_t type,
    const void *header, size_t);
struct nlmsghdr *nfnl_begin(struct nlbuf *, uint16_t type, uint8_t family,
    uint16_t resource);
/* Replaces `replies` with all that waits on the socket. Returns an errno. */
int netlink_receive(int fd, struct nlbuf *replies);
/*
 * Sends a request, and reads all replies. Returns the first errno, whether from
 * a system call or in a reply.
 */
int netlink_request(int fd, const struct nlbuf *request, struct nlbuf *replies);
/* As netlink_request(), for a dump. `header` is the message type's own. */
int netlink_dump(int fd, uint16_t type, const void *header, size_t,
    struct nlbuf *replies);

/* Returns the errno in an error reply, or else 0. */
int netlink_error(const struct nlmsghdr *);
/*
 * Returns a message's header, or NULL if it has another type or is too short.
 */
const void *netlink_header(const struct nlmsghdr *, uint16_t type, size_t);
/* Returns the first attribute of a type after `header` bytes, or NULL. */
const struct nlattr *netlink_find(const struct nlmsghdr *, size_t header,
    uint16_t type);
/* As netlink_find(), in a netfilter message. */
const struct nlattr *nfnl_find(const struct nlmsghdr *, uint16_t type);
/* As netlink_find(), in a nested attribute, which may be NULL. */
const struct nlattr *netlink_find_in(const struct nlattr *, uint16_t type);
/* Copies a value. Returns false if it is missing, or has another size. */
bool netlink_get(const struct nlattr *, void *, size_t);
bool netlink_is_text(const struct nlattr *, const char *);

#endif
