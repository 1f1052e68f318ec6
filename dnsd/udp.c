#include <netinet/udp.h>

#include <arpa/nameser.h>
#include <event2/event.h>
#include <stdlib.h>
#include <string.h>

#include "common/role.h"
#include "dnsd/udp.h"

#define BATCH 64

static packet_fn *serve;

static struct {
	struct mmsghdr headers[BATCH];
	struct iovec iovs[BATCH];
	struct request requests[BATCH];
	uint8_t packets[BATCH][QUERY_MAX];
} in;

/* The replies to send at the end of this turn of the event loop. */
static struct {
	struct event *flush_event;
	size_t count;
	size_t used;
	struct outgoing {
		struct client client;
		struct iovec packet;
	} replies[BATCH];
	uint8_t packets[BATCH * UDP_REPLY_MAX];
} out;

union segment_size {
	struct cmsghdr header;
	char room[CMSG_SPACE(sizeof(uint16_t))];
};

/* Sorts replies by socket, client and size. */
static int
outgoing_compare(const void *left, const void *right)
{
	const struct outgoing *a = left, *b = right;
	int order = a->client.fd - b->client.fd;

	if (order == 0)
		order = memcmp(&a->client.address, &b->client.address,
		    a->client.address_len);
	return order != 0 ? order :
			    (int)(a->packet.iov_len - b->packet.iov_len);
}

/*
 * True if both replies can be segments of one write. That is sure to work only
 * on loopback, whose listeners are those without control data.
 */
static bool
can_join(const struct outgoing *a, const struct outgoing *b)
{
	return a->client.control_len == 0 && a->packet.iov_len <= NS_PACKETSZ &&
	    outgoing_compare(a, b) == 0;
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
 * Most of a reply's cost is its path through the IP stack. With UDP_SEGMENT,
 * replies of one size for one client take that path as one packet, which the
 * kernel splits into datagrams on arrival.
 */
static void
send_on_one_socket(struct outgoing *replies, size_t count)
{
	static struct mmsghdr headers[BATCH];
	static struct iovec iovs[BATCH];
	static union segment_size sizes[BATCH];
	size_t nheaders = 0;

	for (size_t i = 0; i < count; i++) {
		struct client *client = &replies[i].client;

		iovs[i] = replies[i].packet;
		if (i > 0 && can_join(&replies[i - 1], &replies[i])) {
			headers[nheaders - 1].msg_hdr.msg_iovlen++;
			set_segment_size(&headers[nheaders - 1].msg_hdr,
			    &sizes[nheaders - 1]);
			continue;
		}
		headers[nheaders++].msg_hdr = (struct msghdr){
			.msg_name = &client->address,
			.msg_namelen = client->address_len,
			.msg_iov = &iovs[i],
			.msg_iovlen = 1,
			.msg_control = client->control,
			.msg_controllen = client->control_len,
		};
	}
	/* A reply that cannot be sent is lost, as UDP allows. */
	for (size_t done = 0; done < nheaders;) {
		int n = sendmmsg(replies->client.fd, &headers[done],
		    nheaders - done, MSG_DONTWAIT);

		done += MAX(n, 1);
	}
}

static void
flush(int fd, short what, void *arg)
{
	size_t end;

	qsort(out.replies, out.count, sizeof(out.replies[0]), outgoing_compare);
	for (size_t i = 0; i < out.count; i = end) {
		for (end = i + 1; end < out.count &&
		     out.replies[end].client.fd == out.replies[i].client.fd;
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
	out.replies[out.count++] = (struct outgoing){ r->client,
		{ b.data, b.used } };
	if (out.count == 1)
		event_active(out.flush_event, 0, 0);
	if (out.count == BATCH)
		flush(-1, 0, NULL);
}

static void
prepare_slot(size_t i)
{
	struct client *client = &in.requests[i].client;

	in.iovs[i] = (struct iovec){ in.packets[i], sizeof(in.packets[i]) };
	in.headers[i].msg_hdr = (struct msghdr){ .msg_name = &client->address,
		.msg_namelen = sizeof(client->address),
		.msg_iov = &in.iovs[i],
		.msg_iovlen = 1,
		.msg_control = client->control,
		.msg_controllen = sizeof(client->control) };
}

/*
 * Returns the packet mark, in which the firewall gives the sender's cgroup, and
 * removes it from the control data, where the kernel puts it first.
 */
static uint32_t
take_mark(struct msghdr *msg)
{
	struct cmsghdr *cmsg = CMSG_FIRSTHDR(msg);
	uint32_t mark;

	if (cmsg == NULL || cmsg->cmsg_level != SOL_SOCKET)
		return 0;
	memcpy(&mark, CMSG_DATA(cmsg), sizeof(mark));
	msg->msg_controllen -= CMSG_SPACE(sizeof(mark));
	memmove(cmsg, (char *)cmsg + CMSG_SPACE(sizeof(mark)),
	    msg->msg_controllen);
	return mark;
}

/*
 * Clears the interface in the query's IP_PKTINFO, which the reply reuses. The
 * reply keeps the local address as its source, and routing picks the interface.
 */
static void
clear_interface(struct msghdr *msg)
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

		r->cgroup = take_mark(msg);
		clear_interface(msg);
		r->client.fd = fd;
		r->client.address_len = msg->msg_namelen;
		r->client.control_len = msg->msg_controllen;
		serve(r, in.packets[i], in.headers[i].msg_len);
		prepare_slot(i);
	}
}

void
udp_listen(int fd, packet_fn *fn)
{
	serve = fn;
	for (size_t i = 0; i < BATCH; i++)
		prepare_slot(i);
	if (out.flush_event == NULL)
		out.flush_event = role_timer(flush, NULL);
	role_watch(fd, on_readable, NULL);
}
