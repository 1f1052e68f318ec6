/* Queries are read, and the replies that are at hand sent, a batch a call. */
#include <string.h>

#include "dnsd/dnsd.h"

#define BATCH 64

static struct {
	struct mmsghdr headers[BATCH];
	struct iovec iovs[BATCH];
	struct request requests[BATCH];
	uint8_t packets[BATCH][QUERY_MAX];
} in;

static struct {
	size_t count;
	size_t used;
	struct mmsghdr headers[BATCH];
	struct iovec iovs[BATCH];
	uint8_t packets[BATCH * UDP_REPLY_MAX];
} out;

/* While set, the only replies are to the batch's own queries, one each. */
static bool batching;

static void
flush(int fd)
{
	/* A reply that cannot be sent is lost, as UDP allows. */
	for (size_t done = 0; done < out.count;) {
		int n = sendmmsg(fd, &out.headers[done], out.count - done,
		    MSG_DONTWAIT);

		done += MAX(n, 1);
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
	out.iovs[out.count] = (struct iovec){ b.data, b.used };
	out.headers[out.count].msg_hdr = (struct msghdr){
		.msg_name = (void *)&r->client,
		.msg_namelen = r->client_len,
		.msg_iov = &out.iovs[out.count],
		.msg_iovlen = 1,
		.msg_control = r->control_len > 0 ? (void *)r->control : NULL,
		.msg_controllen = r->control_len,
	};
	out.count++;
	if (!batching)
		flush(r->fd);
}

static void
prepare_slot(size_t i)
{
	struct request *r = &in.requests[i];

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

	batching = true;
	for (int i = 0; i < count; i++) {
		struct msghdr *msg = &in.headers[i].msg_hdr;
		struct request *r = &in.requests[i];

		forget_interface(msg);
		r->fd = fd;
		r->client_len = msg->msg_namelen;
		r->control_len = msg->msg_controllen;
		serve(r, in.packets[i], in.headers[i].msg_len);
		prepare_slot(i);
	}
	batching = false;
	flush(fd);
}

void
udp_listen(int fd)
{
	for (size_t i = 0; i < BATCH; i++)
		prepare_slot(i);
	role_watch(fd, on_readable, NULL);
}
