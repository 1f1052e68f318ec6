#include <errno.h>

#include "fwd/mark.h"
#include "fwd/names.h"
#include "fwd/nft.h"
#include "fwd/ruling.h"
#include "fwd/tap.h"

static int tap = -1;
static uint16_t queue;

/*
 * By now the ports may belong to a new connection. Neither step alone opens
 * that one: NAMED takes the WAITING bit away, and HEARD only puts it back.
 */
static void
take_steps(const struct queue_verdict *r)
{
	static struct rate rate;
	enum scope scope = self.plan->scope;
	uint32_t bits = (r->marks & FLOW_NAME_ALLOWED ? MARK_NAMED(scope) : 0) |
	    (r->marks & FLOW_HEAD_ACKED ? MARK_WAITING(scope) : 0);
	uint32_t mask = bits | MARK_WAITING(scope);
	struct five_tuple back = five_tuple_reversed(&r->tuple);

	/* After DNAT, conntrack knows these ends by the way back. */
	if ((errno = mark_set(&r->tuple, mask, bits)) == ENOENT)
		errno = mark_set(&back, mask, bits);
	if (errno != 0 && errno != ENOENT && rate_allows(&rate, 1, 1))
		log_warn("cannot mark a connection with nf_conntrack_netlink");
}

static bool
is_valid(const struct queue_verdict *r)
{
	if (r->action >= QUEUE_ACTIONS || r->marks > FLOW_CHECK_DONE ||
	    (r->action != QUEUE_NO_PACKET && self.plan->mode == MODE_AUDIT))
		return false;
	return r->marks == 0 ||
	    (five_tuple_valid(&r->tuple) &&
		flow_is_checked(self.plan, r->tuple.protocol, r->tuple.port));
}

static bool
on_rulings(const struct message *m)
{
	const struct msg_queue_verdicts *msg = m->body;

	if (msg->count > nitems(msg->verdicts))
		return false;
	for (const struct queue_verdict *r = msg->verdicts;
	     r < &msg->verdicts[msg->count]; r++) {
		if (!is_valid(r))
			return false;
		if (r->marks != 0)
			take_steps(r);
		if (r->action == QUEUE_RESET)
			tap_repeat_marked(tap, queue, r->packet,
			    MARK_RESET(self.plan->scope));
		else if (r->action != QUEUE_NO_PACKET)
			tap_verdict(tap, queue, r->packet,
			    r->action == QUEUE_ACCEPT ? NF_ACCEPT : NF_DROP);
	}
	return true;
}

/* TCP would never repeat a packet whose ruling was lost in a crash. */
static void
drop_waiting(void)
{
	if (queue != 0)
		tap_drop_all(tap, queue);
}

static void
flowd_up(void)
{
	/* A fwd that comes only to delete the table has none. */
	if (tap != -1)
		chan_send_copy(self.peers[ROLE_FLOWD].chan, MSG_FLOW_SOCKET,
		    NULL, 0, tap);
}

void
rulings_start(int fd, struct taps *taps)
{
	tap = fd;
	queue = taps->flow_queue;
	drop_waiting();
	if (taps->flow_group != 0)
		return;
	taps->flow_group = tap_bind_log(fd, false);
	if (self.plan->mode == MODE_BLOCK)
		queue = taps->flow_queue = tap_bind_queue(fd, UINT16_MAX,
		    QUEUED_MAX);
}

struct peer
rulings_peer(void)
{
	static const struct chan_row from_flowd[] = {
		{ MSG_QUEUE_VERDICTS, sizeof(struct msg_queue_verdicts),
		    PHASE_RUN, 0, on_rulings },
		{ 0 },
	};

	return (struct peer){ from_flowd, flowd_up, drop_waiting, NULL };
}
