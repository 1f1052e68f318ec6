#include <errno.h>

#include "fwd/flow_verdict.h"
#include "fwd/mark.h"
#include "fwd/name_check.h"
#include "fwd/nfbind.h"
#include "fwd/nft.h"

static int flow_fd = -1;
static uint16_t queue;

/*
 * Sets the conntrack mark that flowd asks for. The ports may belong to a new
 * connection by this time, so neither flag alone opens one: FLOW_NAME_ALLOWED
 * also clears MARK_WAITING, and FLOW_HEAD_ACKED only sets that bit again.
 */
static void
set_marks(const struct queue_verdict *v)
{
	static struct rate rate;
	enum scope scope = self.plan->scope;
	uint32_t bits = (v->marks & FLOW_NAME_ALLOWED ? MARK_ALLOWED(scope) :
							0) |
	    (v->marks & FLOW_HEAD_ACKED ? MARK_WAITING(scope) : 0);
	uint32_t mask = bits | MARK_WAITING(scope);
	struct five_tuple reversed = five_tuple_reversed(&v->tuple);

	/*
	 * After DNAT, the packet's tuple matches only the entry's reply tuple.
	 */
	if ((errno = mark_set(&v->tuple, mask, bits)) == ENOENT)
		errno = mark_set(&reversed, mask, bits);
	if (errno != 0 && errno != ENOENT && rate_allows(&rate, 1, 1))
		log_warn("cannot mark a connection with nf_conntrack_netlink");
}

static bool
is_valid(const struct queue_verdict *v)
{
	if (v->action >= QUEUE_ACTIONS || v->marks > FLOW_CHECK_DONE ||
	    (v->action != QUEUE_NO_PACKET && self.plan->mode == MODE_AUDIT))
		return false;
	return v->marks == 0 ||
	    (five_tuple_valid(&v->tuple) && v->tuple.protocol == IPPROTO_TCP);
}

/*
 * A packet carries its connection's marks to the rules where it can. That needs
 * no request of its own, and finds the conntrack entry whatever its zone and
 * its NAT. But it would lose a packet mark that another firewall has set.
 */
static void
apply(const struct queue_verdict *v)
{
	enum scope scope = self.plan->scope;

	if (v->action == QUEUE_ACCEPT && !v->has_packet_mark &&
	    (v->marks == FLOW_NAME_ALLOWED || v->marks == FLOW_HEAD_ACKED)) {
		nfqueue_repeat_marked(queue, v->packet,
		    MARK_ACCEPT(scope, v->marks));
		return;
	}
	if (v->marks != 0)
		set_marks(v);
	if (v->action == QUEUE_RESET)
		nfqueue_repeat_marked(queue, v->packet, MARK_RESET(scope));
	else if (v->action != QUEUE_NO_PACKET)
		nfqueue_verdict(queue, v->packet,
		    v->action == QUEUE_ACCEPT ? NF_ACCEPT : NF_DROP);
}

static bool
on_verdicts(const struct message *m)
{
	const struct msg_queue_verdicts *msg = m->body;

	if (msg->count > nitems(msg->verdicts))
		return false;
	for (size_t i = 0; i < msg->count; i++) {
		if (!is_valid(&msg->verdicts[i]))
			return false;
	}
	for (size_t i = 0; i < msg->count; i++)
		apply(&msg->verdicts[i]);
	nfqueue_send(flow_fd);
	return true;
}

/*
 * Drops all queued packets, whose verdicts may have been lost in a crash. TCP
 * does not retransmit a packet while it is still in the queue.
 */
static void
drop_waiting(void)
{
	if (queue != 0)
		nfqueue_drop_all(flow_fd, queue);
}

static void
flowd_up(void)
{
	/* A fwd that was started only to delete the table has no socket. */
	if (flow_fd != -1)
		chan_send_copy(self.peers[ROLE_FLOWD].chan, MSG_FLOW_SOCKET,
		    NULL, 0, flow_fd);
}

void
flow_verdict_start(int fd, struct nf_targets *targets)
{
	flow_fd = fd;
	queue = targets->flow_queue;
	drop_waiting();
	if (targets->flow_group != 0)
		return;
	targets->flow_group = nflog_bind_any(fd, false);
	if (self.plan->mode == MODE_BLOCK)
		queue = targets->flow_queue = nfqueue_bind_any(fd, UINT16_MAX,
		    QUEUED_MAX);
}

struct peer
flow_verdict_peer(void)
{
	static const struct chan_row from_flowd[] = {
		{ MSG_QUEUE_VERDICTS, sizeof(struct msg_queue_verdicts),
		    PHASE_RUN, 0, on_verdicts },
		{ 0 },
	};

	return (struct peer){ from_flowd, flowd_up, drop_waiting, NULL };
}
