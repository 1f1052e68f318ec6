/*
 * The queue only delays a packet. Its hooks are separate from the filter's, so
 * an accepted packet must still pass the filter. It therefore fails open: when
 * it is full, when fwd or dnsd is down, and after WAIT_MS to twice that.
 */
#include <string.h>

#include "common/role.h"
#include "fwd/dns_queue.h"
#include "fwd/nfbind.h"
#include "fwd/nft.h"
#include "proto/dns.h"

#include <linux/netfilter/nfnetlink_queue.h>

/* NFQA_PRIORITY, which headers before Linux 5.18 lack. */
#define ATTRIBUTE_PRIORITY 21

#define WAITING_MAX 1024
#define WAIT_MS	    500

static struct event *timer;
static int queue_fd;
static uint16_t queue_number;
/* The ids of the latest packet, and of the latest when the timer was set. */
static uint32_t latest, overdue;

static void
on_timer(int fd, short what, void *arg)
{
	nfqueue_accept_up_to(queue_fd, queue_number, overdue);
	if (overdue != latest)
		role_timer_set(timer, WAIT_MS);
	overdue = latest;
}

static void
accept_packet(uint32_t id)
{
	nfqueue_verdict(queue_number, id, NF_ACCEPT);
	nfqueue_send(queue_fd);
}

static uint32_t
number_or_zero(const struct nlmsghdr *nlh, uint16_t type)
{
	uint32_t number;

	return netlink_get(nfnl_find(nlh, type), &number, sizeof(number)) ?
	    ntohl(number) :
	    0;
}

bool
dns_queue_take(const struct nlmsghdr *nlh)
{
	const struct nlattr *payload = nfnl_find(nlh, NFQA_PAYLOAD);
	const struct nfgenmsg *generic = mnl_nlmsg_get_payload(nlh);
	struct msg_dns_packet msg = { 0 };
	struct nfqnl_msg_packet_hdr header;

	if (!netlink_get(nfnl_find(nlh, NFQA_PACKET_HDR), &header,
		sizeof(header)) ||
	    ntohs(generic->res_id) != queue_number)
		return false;
	msg.id = latest = ntohl(header.packet_id);
	msg.uid = number_or_zero(nlh, NFQA_UID);
	msg.interface = number_or_zero(nlh, NFQA_IFINDEX_OUTDEV);
	if (header.hook == NF_INET_LOCAL_OUT &&
	    number_or_zero(nlh, ATTRIBUTE_PRIORITY) == MARK_IS_CGROUP)
		msg.cgroup = number_or_zero(nlh, NFQA_MARK);
	msg.is_forwarded = header.hook == NF_INET_FORWARD;
	if (payload != NULL) {
		msg.size = MIN(mnl_attr_get_payload_len(payload),
		    sizeof(msg.bytes));
		memcpy(msg.bytes, mnl_attr_get_payload(payload), msg.size);
	}
	if (chan_offer(self.peers[ROLE_DNSD].chan, MSG_DNS_PACKET, &msg,
		sizeof(msg)))
		role_timer_soon(timer, WAIT_MS);
	else
		accept_packet(msg.id);
	return true;
}

bool
dns_queue_on_accept(const struct message *m)
{
	const struct msg_dns_accept *msg = m->body;

	if (queue_number == 0)
		return false;
	accept_packet(msg->id);
	return true;
}

void
dns_queue_start(int fd, uint16_t *queue)
{
	if (*queue == 0)
		*queue = nfqueue_bind_any(fd, DNS_PACKET_MAX, WAITING_MAX);
	else if (!nfqueue_bind(fd, *queue, DNS_PACKET_MAX, WAITING_MAX))
		log_warn("cannot bind the queue of DNS packets again");
	nfqueue_set_flags(fd, *queue,
	    NFQA_CFG_F_FAIL_OPEN | NFQA_CFG_F_GSO | NFQA_CFG_F_UID_GID);
	queue_fd = fd;
	queue_number = *queue;
	timer = role_timer(on_timer, NULL);
}
