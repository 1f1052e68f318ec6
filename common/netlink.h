/*
 * Asking the kernel over netlink. It works through a request while we send it,
 * and through a dump while we read it, so nothing here ever waits.
 */
#ifndef COMMON_NETLINK_H
#define COMMON_NETLINK_H

#include <libmnl/libmnl.h>

#include "common/util.h"

#define NETLINK_MESSAGE_MAX (65536 + 4096)

/* Netlink messages, back to back. Zeroed, it is empty. */
struct nlbuf {
	char *data;
	size_t used;
	size_t size;
};

/* Room for one more message, of the greatest size that its attributes allow. */
char *nlbuf_reserve(struct nlbuf *);
/* Keeps the message that was built in that room. */
void nlbuf_commit(struct nlbuf *);
void nlbuf_append(struct nlbuf *, const struct nlbuf *);
void nlbuf_free(struct nlbuf *);
/* The message after this one, or for NULL the first; NULL at the end. */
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
/* Sends and collects. Returns the first error, from the call or in a reply. */
int netlink_request(int fd, const struct nlbuf *request, struct nlbuf *replies);
/* The same for a dump; `header` is the one that the message type has. */
int netlink_dump(int fd, uint16_t type, const void *header, size_t,
    struct nlbuf *replies);

/* The errno in an error reply, else 0. */
int netlink_error(const struct nlmsghdr *);
/* The header of a message of that type; NULL for another, or a short one. */
const void *netlink_header(const struct nlmsghdr *, uint16_t type, size_t);
/* The first attribute of a type, behind a header of this size; or NULL. */
const struct nlattr *netlink_find(const struct nlmsghdr *, size_t header,
    uint16_t type);
/* The same, in one of netfilter's messages. */
const struct nlattr *nfnl_find(const struct nlmsghdr *, uint16_t type);
/* The same, inside another attribute, which may be NULL. */
const struct nlattr *netlink_find_in(const struct nlattr *, uint16_t type);
/* False unless the attribute is there, and has exactly this size. */
bool netlink_get(const struct nlattr *, void *, size_t);
bool netlink_is_text(const struct nlattr *, const char *);

#endif
