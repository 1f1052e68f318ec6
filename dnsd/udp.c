/* Queries are read, and the replies that are at hand sent, a batch a call. */
#include <netinet/udp.h>

#include <arpa/nameser.h>
#include <event2/event.h>
#include <stdlib.h>
#include <string.h>

#include "dnsd/dnsd.h"

#define BATCH 64

static struct {
	struct mmsghdr headers[BATCH];
	struct iovec iovs[BATCH];
	struct request requests[BATCH];
	uint8_t packets[BATCH][QUERY_MAX];
} in;

/* Replies that leave at the end of this turn of the loop. */
static struct {
	struct event *turn_over;
	size_t count;
	size_t used;
	struct outgoing {
		struct route route;
		struct iovec packet;
	} replies[BATCH];
	uint8_t packets[BATCH * UDP_REPLY_MAX];
} out;

union segment_size {
	struct cmsghdr header;
	char room[CMSG_SPACE(sizeof(uint16_t))];
};

/* Zero if the two can leave as segments of one write. */
static int
outgoing_order(const void *left, const void *right)
{
	const struct outgoing *a = left, *b = right;
	int order = a->route.fd - b->route.fd;

	if (order == 0)
		order = memcmp(&a->route.client, &b->route.client,
		    a->route.client_len);
	return order != 0 ? order :
			    (int)(a->packet.iov_len - b->packet.iov_len);
}

/* Only loopback, whose sockets need no control data, is sure to take that. */
static bool
can_join(const struct outgoing *a, const struct outgoing *b)
{
	return a->route.control_len == 0 && a->packet.iov_len <= NS_PACKETSZ &&
	    outgoing_order(a, b) == 0;
}

static void
set_segment_size(struct msghdr *msg, union segment_size *control)
{
	uint16_t size = msg->msg_iov->iov_len;

	control->header = (struct cmsghdr){ .cmsg_len = CMSG_LEN(sizeof(size)),
		.cmsg_level = SOL_UDP,
		.cmsg_type = UDP_SEGMENT };
	memcpy(CMSG_DATA(&control->header), &size, sizeof(size));
	msg->msg_control = control;
	msg->msg_controllen = sizeof(*control);
}

/*
 * Crossing the IP stack is most of what a reply costs. Those of one size for
 * one client cross it together, and the kernel cuts them apart on arrival.
 */
static void
send_on_one_socket(struct outgoing *replies, size_t count)
{
	static struct mmsghdr headers[BATCH];
	static struct iovec iovs[BATCH];
	static union segment_size sizes[BATCH];
	size_t nheaders = 0;

	for (size_t i = 0; i < count; i++) {
		struct route *route = &replies[i].route;

		iovs[i] = replies[i].packet;
		if (i > 0 && can_join(&replies[i - 1], &replies[i])) {
			headers[nheaders - 1].msg_hdr.msg_iovlen++;
			set_segment_size(&headers[nheaders - 1].msg_hdr,
			    &sizes[nheaders - 1]);
			continue;
		}
		headers[nheaders++].msg_hdr = (struct msghdr){
			.msg_name = &route->client,
			.msg_namelen = route->client_len,
			.msg_iov = &iovs[i],
			.msg_iovlen = 1,
			.msg_control = route->control,
			.msg_controllen = route->control_len,
		};
	}
	/* A reply that cannot be sent is lost, as UDP allows. */
	for (size_t done = 0; done < nheaders;) {
		int n = sendmmsg(replies->route.fd, &headers[done],
		    nheaders - done, MSG_DONTWAIT);

		done += MAX(n, 1);
	}
}

static void
flush(int fd, short what, void *arg)
{
	size_t end;

	qsort(out.replies, out.count, sizeof(out.replies[0]), outgoing_order);
	for (size_t i = 0; i < out.count; i = end) {
		for (end = i + 1; end < out.count &&
		     out.replies[end].route.fd == out.replies[i].route.fd;
		     end++)
			continue;
		send_on_one_socket(&out.replies[i], end - i);
	}
	out.count = out.used = 0;
}

void
udp_reply(const struct request *r, const struct reply *reply)
{
	struct builder b = builder_over(&out.packets[out.used],
	    r->query.udp_size);

	reply_write(&b, &r->query, reply);
	out.used += b.used;
	out.replies[out.count++] = (struct outgoing){ r->route,
		{ b.data, b.used } };
	if (out.count == 1)
		event_active(out.turn_over, 0, 0);
	if (out.count == BATCH)
		flush(-1, 0, NULL);
}

static void
prepare_slot(size_t i)
{
	struct route *r = &in.requests[i].route;

	in.iovs[i] = (struct iovec){ in.packets[i], sizeof(in.packets[i]) };
	in.headers[i].msg_hdr = (struct msghdr){ .msg_name = &r->client,
		.msg_namelen = sizeof(r->client),
		.msg_iov = &in.iovs[i],
		.msg_iovlen = 1,
		.msg_control = r->control,
		.msg_controllen = sizeof(r->control) };
}

/* The reply keeps the query's local address, and leaves the way to routing. */
static void
forget_interface(struct msghdr *msg)
{
	struct cmsghdr *cmsg = CMSG_FIRSTHDR(msg);

	if (cmsg == NULL)
		return;
	memset(CMSG_DATA(cmsg) +
		(cmsg->cmsg_level == IPPROTO_IP ?
			offsetof(struct in_pktinfo, ipi_ifindex) :
			offsetof(struct in6_pktinfo, ipi6_ifindex)),
	    0, sizeof(int));
}

static void
on_readable(int fd, short what, void *arg)
{
	int count = recvmmsg(fd, in.headers, BATCH, MSG_DONTWAIT, NULL);

	for (int i = 0; i < count; i++) {
		struct msghdr *msg = &in.headers[i].msg_hdr;
		struct request *r = &in.requests[i];

		forget_interface(msg);
		r->route.fd = fd;
		r->route.client_len = msg->msg_namelen;
		r->route.control_len = msg->msg_controllen;
		serve(r, in.packets[i], in.headers[i].msg_len);
		prepare_slot(i);
	}
}

void
udp_listen(int fd)
{
	for (size_t i = 0; i < BATCH; i++)
		prepare_slot(i);
	if (out.turn_over == NULL)
		out.turn_over = role_timer(flush, NULL);
	role_watch(fd, on_readable, NULL);
}
