#include <errno.h>

#include "fwd/names.h"
#include "fwd/nft.h"
#include "fwd/ruling.h"
#include "fwd/tap.h"

#include <linux/netfilter/nfnetlink_conntrack.h>

static int tap = -1;
static uint16_t queue;

static void
put_tuple(struct nlmsghdr *nlh, const struct sample *ends)
{
	bool six = ends->source.family == AF_INET6;
	size_t len = address_len(ends->source.family);
	struct nlattr *tuple = mnl_attr_nest_start(nlh, CTA_TUPLE_ORIG), *part;

	part = mnl_attr_nest_start(nlh, CTA_TUPLE_IP);
	mnl_attr_put(nlh, six ? CTA_IP_V6_SRC : CTA_IP_V4_SRC, len,
	    ends->source.bytes);
	mnl_attr_put(nlh, six ? CTA_IP_V6_DST : CTA_IP_V4_DST, len,
	    ends->destination.bytes);
	mnl_attr_nest_end(nlh, part);
	part = mnl_attr_nest_start(nlh, CTA_TUPLE_PROTO);
	mnl_attr_put_u8(nlh, CTA_PROTO_NUM, IPPROTO_TCP);
	mnl_attr_put_u16(nlh, CTA_PROTO_SRC_PORT, htons(ends->source_port));
	mnl_attr_put_u16(nlh, CTA_PROTO_DST_PORT, htons(ends->port));
	mnl_attr_nest_end(nlh, part);
	mnl_attr_nest_end(nlh, tuple);
}

/* Returns an errno. Without NLM_F_CREATE, it changes only an entry there is. */
static int
mark_connection(const struct sample *ends, uint32_t mask, uint32_t bits)
{
	static struct messages request;
	struct nlmsghdr *nlh;
	struct nfgenmsg *header;

	request.used = 0;
	nlh = mnl_nlmsg_put_header(messages_room(&request));
	nlh->nlmsg_type = NFNL_SUBSYS_CTNETLINK << 8 | IPCTNL_MSG_CT_NEW;
	nlh->nlmsg_flags = NLM_F_REQUEST;
	header = mnl_nlmsg_put_extra_header(nlh, sizeof(*header));
	header->nfgen_family = ends->source.family;
	put_tuple(nlh, ends);
	mnl_attr_put_u32(nlh, CTA_MARK, htonl(bits));
	mnl_attr_put_u32(nlh, CTA_MARK_MASK, htonl(mask));
	messages_keep(&request);
	return netlink_ask(nft.fd, &request, &nft.replies);
}

/*
 * By now the ports may belong to a new connection. Neither step alone opens
 * that one: NAMED takes the WAITING bit away, and HEARD only puts it back.
 */
static void
take_steps(const struct ruling *r)
{
	static struct rate rate;
	enum scope scope = self.plan->scope;
	uint32_t bits = (r->steps & STEP_NAMED ? MARK_NAMED(scope) : 0) |
	    (r->steps & STEP_HEARD ? MARK_WAITING(scope) : 0);
	uint32_t mask = bits | MARK_WAITING(scope);
	struct sample back = sample_reversed(&r->ends);

	/* After DNAT, conntrack knows these ends by the way back. */
	if ((errno = mark_connection(&r->ends, mask, bits)) == ENOENT)
		errno = mark_connection(&back, mask, bits);
	if (errno != 0 && errno != ENOENT && rate_allows(&rate, 1, 1))
		log_warn("cannot mark a connection; see picket check-support");
}

static bool
is_valid(const struct ruling *r)
{
	if (r->fate >= FATES || r->steps > STEP_BOTH ||
	    (r->fate != FATE_NONE && self.plan->mode == MODE_AUDIT))
		return false;
	return r->steps == 0 ||
	    (sample_valid(&r->ends) &&
		flow_is_checked(self.plan, r->ends.protocol, r->ends.port));
}

static bool
on_rulings(const struct message *m)
{
	const struct msg_rulings *msg = m->body;

	if (msg->count > nitems(msg->rulings))
		return false;
	for (const struct ruling *r = msg->rulings;
	     r < &msg->rulings[msg->count]; r++) {
		if (!is_valid(r))
			return false;
		if (r->steps != 0)
			take_steps(r);
		if (r->fate == FATE_RESET)
			tap_repeat_marked(tap, queue, r->packet,
			    MARK_RESET(self.plan->scope));
		else if (r->fate != FATE_NONE)
			tap_verdict(tap, queue, r->packet,
			    r->fate == FATE_PASS ? NF_ACCEPT : NF_DROP);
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
		chan_send_copy(self.peers[ROLE_FLOWD].chan, MSG_FLOW_TAP, NULL,
		    0, tap);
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
		{ MSG_RULINGS, sizeof(struct msg_rulings), PHASE_RUN, 0,
		    on_rulings },
		{ 0 },
	};

	return (struct peer){ from_flowd, flowd_up, drop_waiting, NULL };
}
