#include <bsd/stdlib.h>
#include <errno.h>

#include "common/log.h"
#include "fwd/nfbind.h"
#include "fwd/nft.h"

#include <linux/netfilter/nfnetlink_log.h>
#include <linux/netfilter/nfnetlink_queue.h>

#define BIND_TRIES 64
/* We pick from the upper range, because administrators use the low numbers. */
#define FIRST_NUMBER 0x8000
/* The kernel batches NFLOG messages for this many hundredths of a second. */
#define LOG_DELAY 2

static struct nlbuf request, verdicts;

static struct nlmsghdr *
begin_config(uint16_t type, uint16_t number)
{
	request.used = 0;
	return nfnl_begin(&request, type, AF_UNSPEC, number);
}

/*
 * Sends requests without reading a reply, because the messages on the socket
 * belong to the role that reads its packets.
 */
static void
send_messages(int fd, struct nlbuf *messages, const char *what)
{
	if (send(fd, messages->data, messages->used, 0) == -1)
		log_warn("cannot %s", what);
	messages->used = 0;
}

static struct nlmsghdr *
begin_log_command(uint16_t group, uint8_t command)
{
	struct nlmsghdr *nlh =
	    begin_config(NFNL_SUBSYS_ULOG << 8 | NFULNL_MSG_CONFIG, group);

	mnl_attr_put_u8(nlh, NFULA_CFG_CMD, command);
	return nlh;
}

uint16_t
nflog_bind_any(int fd, bool at_once)
{
	for (int i = 0; i < BIND_TRIES; i++) {
		uint16_t group = FIRST_NUMBER | arc4random();
		struct nlmsghdr *nlh = begin_log_command(group,
		    NFULNL_CFG_CMD_BIND);

		mnl_attr_put_u32(nlh, NFULA_CFG_TIMEOUT, htonl(LOG_DELAY));
		if (at_once)
			mnl_attr_put_u32(nlh, NFULA_CFG_QTHRESH, htonl(1));
		nlbuf_commit(&request);
		if ((errno = netlink_request(fd, &request, &nft.replies)) == 0)
			return group;
	}
	fatal("cannot bind an NFLOG group; see picket check-support");
}

void
nflog_unbind(int fd, uint16_t group)
{
	begin_log_command(group, NFULNL_CFG_CMD_UNBIND);
	nlbuf_commit(&request);
	send_messages(fd, &request, "unbind the NFLOG group");
}

/*
 * NFQA_CFG_F_GSO stays off, so the kernel segments and checksums a packet
 * before it queues it. That also copies zero-copy pages, which the sender could
 * otherwise change after the check.
 */
bool
nfqueue_bind(int fd, uint16_t queue, uint32_t bytes, uint32_t max_waiting)
{
	struct nfqnl_msg_config_cmd bind = { .command = NFQNL_CFG_CMD_BIND };
	struct nfqnl_msg_config_params copy = { htonl(bytes),
		NFQNL_COPY_PACKET };
	struct nlmsghdr *nlh =
	    begin_config(NFNL_SUBSYS_QUEUE << 8 | NFQNL_MSG_CONFIG, queue);

	mnl_attr_put(nlh, NFQA_CFG_CMD, sizeof(bind), &bind);
	mnl_attr_put(nlh, NFQA_CFG_PARAMS, sizeof(copy), &copy);
	mnl_attr_put_u32(nlh, NFQA_CFG_QUEUE_MAXLEN, htonl(max_waiting));
	nlbuf_commit(&request);
	return (errno = netlink_request(fd, &request, &nft.replies)) == 0;
}

uint16_t
nfqueue_bind_any(int fd, uint32_t bytes, uint32_t max_waiting)
{
	for (int i = 0; i < BIND_TRIES; i++) {
		uint16_t queue = FIRST_NUMBER | arc4random();

		if (nfqueue_bind(fd, queue, bytes, max_waiting))
			return queue;
	}
	fatal("cannot bind an NFQUEUE number; see picket check-support");
}

static struct nlmsghdr *
begin_verdict(uint8_t type, uint16_t queue, uint32_t packet, uint32_t verdict)
{
	struct nfqnl_msg_verdict_hdr header = { htonl(verdict), htonl(packet) };
	struct nlmsghdr *nlh = nfnl_begin(&verdicts,
	    NFNL_SUBSYS_QUEUE << 8 | type, AF_UNSPEC, queue);

	mnl_attr_put(nlh, NFQA_VERDICT_HDR, sizeof(header), &header);
	return nlh;
}

void
nfqueue_verdict(uint16_t queue, uint32_t packet, uint32_t verdict)
{
	begin_verdict(NFQNL_MSG_VERDICT, queue, packet, verdict);
	nlbuf_commit(&verdicts);
}

void
nfqueue_repeat_marked(uint16_t queue, uint32_t packet, uint32_t mark)
{
	mnl_attr_put_u32(begin_verdict(NFQNL_MSG_VERDICT, queue, packet,
			     NF_REPEAT),
	    NFQA_MARK, htonl(mark));
	nlbuf_commit(&verdicts);
}

void
nfqueue_send(int fd)
{
	if (verdicts.used > 0)
		send_messages(fd, &verdicts, "give a verdict");
}

void
nfqueue_drop_all(int fd, uint16_t queue)
{
	begin_verdict(NFQNL_MSG_VERDICT_BATCH, queue, INT32_MAX, NF_DROP);
	nlbuf_commit(&verdicts);
	nfqueue_send(fd);
}

void
nfqueue_accept_up_to(int fd, uint16_t queue, uint32_t packet)
{
	begin_verdict(NFQNL_MSG_VERDICT_BATCH, queue, packet, NF_ACCEPT);
	nlbuf_commit(&verdicts);
	nfqueue_send(fd);
}

void
nfqueue_set_flags(int fd, uint16_t queue, uint32_t flags)
{
	struct nlmsghdr *nlh =
	    begin_config(NFNL_SUBSYS_QUEUE << 8 | NFQNL_MSG_CONFIG, queue);

	mnl_attr_put_u32(nlh, NFQA_CFG_FLAGS, htonl(flags));
	mnl_attr_put_u32(nlh, NFQA_CFG_MASK, htonl(flags));
	nlbuf_commit(&request);
	send_messages(fd, &request, "configure a queue");
}
