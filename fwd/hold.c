/*
 * The only verdict here is NF_REPEAT, after which the rules refuse the packet
 * as any other. TCP does not repeat a SYN that is still queued, so the socket
 * is ours alone: if we die the kernel drops what waits, and the rules refuse
 * the client's second SYN.
 */
#include <bsd/sys/queue.h>
#include <event2/event.h>
#include <stdlib.h>

#include "fwd/hold.h"
#include "fwd/nft.h"
#include "fwd/tap.h"
#include "common/role.h"

#include <linux/netfilter/nfnetlink_queue.h>

#define PACKET_TYPE (NFNL_SUBSYS_QUEUE << 8 | NFQNL_MSG_PACKET)
/* More than the rules' rate lets in. */
#define WAITING_MAX (8 * HOLD_BURST)

struct held {
	TAILQ_ENTRY(held) entry;
	struct event *timer;
	uint32_t packet;
};

static TAILQ_HEAD(, held) all_held = TAILQ_HEAD_INITIALIZER(all_held);
static int queue_fd;
static uint16_t queue_number;

/* Never 0. */
static uint64_t
hold_id(const struct held *h)
{
	return UINT64_C(1) + h->packet;
}

static void
on_hold_over(int fd, short what, void *arg)
{
	struct held *h = arg;

	tap_verdict(queue_fd, queue_number, h->packet, NF_REPEAT);
	TAILQ_REMOVE(&all_held, h, entry);
	event_free(h->timer);
	free(h);
}

static void
hold(const struct nlmsghdr *nlh)
{
	const struct nlattr *payload = nfnl_find(nlh, NFQA_PAYLOAD);
	struct msg_packet_held msg = { 0 };
	struct nfqnl_msg_packet_hdr header;
	struct held *h;

	if (!netlink_get(nfnl_find(nlh, NFQA_PACKET_HDR), &header,
		sizeof(header)))
		return;
	h = xcalloc(1, sizeof(*h));
	h->packet = ntohl(header.packet_id);
	h->timer = role_timer(on_hold_over, h);
	TAILQ_INSERT_TAIL(&all_held, h, entry);

	msg.hold = hold_id(h);
	if (payload != NULL) {
		msg.size = MIN(mnl_attr_get_payload_len(payload),
		    sizeof(msg.header));
		memcpy(msg.header, mnl_attr_get_payload(payload), msg.size);
	}
	if (chan_offer(self.peers[ROLE_AUDITD].chan, MSG_PACKET_HELD, &msg,
		sizeof(msg)))
		role_timer_set(h->timer, HOLD_MS);
	else
		on_hold_over(-1, 0, h);
}

static void
on_packets(int fd, short what, void *arg)
{
	static struct nlbuf packets;

	netlink_receive(fd, &packets);
	NLBUF_FOREACH(nlh, &packets) {
		if (nlh->nlmsg_type == PACKET_TYPE)
			hold(nlh);
	}
}

bool
hold_on_release(const struct message *m)
{
	const struct msg_release *msg = m->body;
	struct held *h;

	TAILQ_FOREACH(h, &all_held, entry) {
		if (hold_id(h) == msg->hold) {
			on_hold_over(-1, 0, h);
			break;
		}
	}
	return true;
}

void
hold_start(int fd, uint16_t *queue)
{
	if (*queue == 0)
		*queue = tap_bind_queue(fd, HOLD_HEADER_MAX, WAITING_MAX);
	else if (!tap_claim_queue(fd, *queue, HOLD_HEADER_MAX, WAITING_MAX))
		log_warn("cannot bind the queue of refused connections again");
	queue_fd = fd;
	queue_number = *queue;
	role_watch(fd, on_packets, NULL);
}
