#include <netinet/in.h>

#include <errno.h>
#include <limits.h>
#include <linux/netfilter/nfnetlink.h>
#include <stdlib.h>
#include <string.h>

#include "common/netlink.h"

/*
 * A dump is repeated if a concurrent change interrupts it. After this many
 * tries, the last result is used.
 */
#define DUMP_TRIES 20

static void
reserve(struct nlbuf *list, size_t more)
{
	if (list->size - list->used < more) {
		list->size = 2 * list->used + more;
		list->data = xreallocarray(list->data, list->size, 1);
	}
}

char *
nlbuf_reserve(struct nlbuf *list)
{
	reserve(list, NETLINK_MESSAGE_MAX);
	return &list->data[list->used];
}

void
nlbuf_commit(struct nlbuf *list)
{
	const struct nlmsghdr *nlh = (void *)&list->data[list->used];

	list->used += MNL_ALIGN(nlh->nlmsg_len);
}

void
nlbuf_append(struct nlbuf *list, const struct nlbuf *more)
{
	if (more->used == 0)
		return;
	reserve(list, more->used);
	memcpy(&list->data[list->used], more->data, more->used);
	list->used += more->used;
}

void
nlbuf_free(struct nlbuf *list)
{
	free(list->data);
	*list = (struct nlbuf){ 0 };
}

const struct nlmsghdr *
nlbuf_next(const struct nlbuf *list, const struct nlmsghdr *nlh)
{
	size_t at = 0;

	if (nlh != NULL)
		at = (const char *)nlh - list->data + MNL_ALIGN(nlh->nlmsg_len);
	if (at >= list->used)
		return NULL;
	nlh = (const void *)&list->data[at];
	/* libmnl treats the length as signed, so it would accept 2 GiB. */
	if (!mnl_nlmsg_ok(nlh, list->used - at) || nlh->nlmsg_len > INT_MAX)
		return NULL;
	return nlh;
}

struct nlmsghdr *
netlink_begin(struct nlbuf *request, uint16_t type, const void *header,
    size_t size)
{
	struct nlmsghdr *nlh = mnl_nlmsg_put_header(nlbuf_reserve(request));

	nlh->nlmsg_type = type;
	nlh->nlmsg_flags = NLM_F_REQUEST;
	memcpy(mnl_nlmsg_put_extra_header(nlh, size), header, size);
	return nlh;
}

struct nlmsghdr *
nfnl_begin(struct nlbuf *request, uint16_t type, uint8_t family,
    uint16_t resource)
{
	struct nfgenmsg header = { .nfgen_family = family,
		.res_id = htons(resource) };

	return netlink_begin(request, type, &header, sizeof(header));
}

int
netlink_receive(int fd, struct nlbuf *replies)
{
	int error = 0;

	for (replies->used = 0;;) {
		ssize_t n = recv(fd, nlbuf_reserve(replies),
		    NETLINK_MESSAGE_MAX, MSG_DONTWAIT | MSG_TRUNC);

		if (n > 0 && n <= NETLINK_MESSAGE_MAX)
			replies->used += MNL_ALIGN(n);
		else if (n != -1 || errno == ENOBUFS)
			error = ENOBUFS;
		else
			return errno == EAGAIN ? error : errno;
	}
}

int
netlink_error(const struct nlmsghdr *nlh)
{
	const int *status = mnl_nlmsg_get_payload(nlh);

	if (nlh->nlmsg_type != NLMSG_ERROR && nlh->nlmsg_type != NLMSG_DONE)
		return 0;
	if (mnl_nlmsg_get_payload_len(nlh) < sizeof(*status) ||
	    *status == INT_MIN)
		return EBADMSG;
	return *status < 0 ? -*status : 0;
}

static bool
was_interrupted(const struct nlbuf *replies)
{
	NLBUF_FOREACH(nlh, replies) {
		if (nlh->nlmsg_flags & NLM_F_DUMP_INTR)
			return true;
	}
	return false;
}

int
netlink_request(int fd, const struct nlbuf *request, struct nlbuf *replies)
{
	int error, tries = 0;

	do {
		replies->used = 0;
		if (send(fd, request->data, request->used, 0) == -1)
			return errno;
		error = netlink_receive(fd, replies);
	} while (was_interrupted(replies) && ++tries < DUMP_TRIES);

	NLBUF_FOREACH(nlh, replies) {
		if (error == 0)
			error = netlink_error(nlh);
	}
	return error;
}

int
netlink_dump(int fd, uint16_t type, const void *header, size_t size,
    struct nlbuf *replies)
{
	struct nlbuf request = { 0 };
	int error;

	netlink_begin(&request, type, header, size)->nlmsg_flags |= NLM_F_DUMP;
	nlbuf_commit(&request);
	error = netlink_request(fd, &request, replies);
	nlbuf_free(&request);
	return error;
}

const void *
netlink_header(const struct nlmsghdr *nlh, uint16_t type, size_t size)
{
	if (nlh->nlmsg_type != type || mnl_nlmsg_get_payload_len(nlh) < size)
		return NULL;
	return mnl_nlmsg_get_payload(nlh);
}

/*
 * This avoids mnl_attr_for_each(), which lets an attribute extend into the
 * padding after its message.
 */
static const struct nlattr *
find_between(const struct nlattr *attr, const char *end, uint16_t type)
{
	for (; mnl_attr_ok(attr, end - (const char *)attr);
	     attr = mnl_attr_next(attr)) {
		if (mnl_attr_get_type(attr) == type)
			return attr;
	}
	return NULL;
}

const struct nlattr *
netlink_find(const struct nlmsghdr *nlh, size_t header, uint16_t type)
{
	return find_between(mnl_nlmsg_get_payload_offset(nlh, header),
	    (const char *)nlh + nlh->nlmsg_len, type);
}

const struct nlattr *
nfnl_find(const struct nlmsghdr *nlh, uint16_t type)
{
	return netlink_find(nlh, sizeof(struct nfgenmsg), type);
}

const struct nlattr *
netlink_find_in(const struct nlattr *nest, uint16_t type)
{
	if (nest == NULL)
		return NULL;
	return find_between(mnl_attr_get_payload(nest),
	    (const char *)nest + nest->nla_len, type);
}

bool
netlink_get(const struct nlattr *attr, void *out, size_t size)
{
	if (attr == NULL || mnl_attr_get_payload_len(attr) != size)
		return false;
	memcpy(out, mnl_attr_get_payload(attr), size);
	return true;
}

bool
netlink_is_text(const struct nlattr *attr, const char *text)
{
	size_t size = strlen(text) + 1;

	return attr != NULL && mnl_attr_get_payload_len(attr) == size &&
	    memcmp(mnl_attr_get_payload(attr), text, size) == 0;
}
