#include <netinet/in.h>

#include <stdio.h>

#include <libnftnl/expr.h>

#include "fwd/lifetime.h"
#include "fwd/rule.h"

#include <linux/netfilter/nfnetlink_cttimeout.h>

/* This is conntrack's default for an established connection. */
#define IDLE_SECONDS (5 * 24 * 3600)
/* TCP retransmits at least every two minutes, so this much silence ends it. */
#define RETRANSMIT_SECONDS 300

/* The other states keep the machine's timeouts. */
static const struct {
	const char *name;
	uint32_t seconds[CTA_TIMEOUT_TCP_MAX + 1];
} lifetimes[LIFETIMES] = {
	[LIFETIME_LONG] = { "long",
	    {
		[CTA_TIMEOUT_TCP_ESTABLISHED] = IDLE_SECONDS,
		[CTA_TIMEOUT_TCP_FIN_WAIT] = RETRANSMIT_SECONDS,
		[CTA_TIMEOUT_TCP_CLOSE_WAIT] = IDLE_SECONDS,
		[CTA_TIMEOUT_TCP_RETRANS] = RETRANSMIT_SECONDS,
		[CTA_TIMEOUT_TCP_UNACK] = RETRANSMIT_SECONDS,
	    } },
	[LIFETIME_UNANSWERED] = { "unanswered",
	    { [CTA_TIMEOUT_TCP_SYN_SENT] = 1 } },
};

static void
add_object(enum lifetime lifetime)
{
	const uint32_t *seconds = lifetimes[lifetime].seconds;
	struct nlmsghdr *nlh = nft_message(&table.objects, NFT_MSG_NEWOBJ,
	    NLM_F_CREATE);
	struct nlattr *data, *states;

	mnl_attr_put_strz(nlh, NFTA_OBJ_TABLE, nft.table);
	mnl_attr_put_strz(nlh, NFTA_OBJ_NAME, lifetimes[lifetime].name);
	mnl_attr_put_u32(nlh, NFTA_OBJ_TYPE, htonl(NFT_OBJECT_CT_TIMEOUT));
	data = mnl_attr_nest_start(nlh, NFTA_OBJ_DATA);
	mnl_attr_put_u8(nlh, NFTA_CT_TIMEOUT_L4PROTO, IPPROTO_TCP);
	states = mnl_attr_nest_start(nlh, NFTA_CT_TIMEOUT_DATA);
	for (int state = 0; state <= CTA_TIMEOUT_TCP_MAX; state++) {
		if (seconds[state] != 0)
			mnl_attr_put_u32(nlh, state, htonl(seconds[state]));
	}
	mnl_attr_nest_end(nlh, states);
	mnl_attr_nest_end(nlh, data);
	nlbuf_commit(&table.objects);
}

void
lifetime_objects(bool supported)
{
	for (enum lifetime i = 0; supported && i < LIFETIMES; i++)
		add_object(i);
}

void
set_lifetime(enum lifetime lifetime)
{
	struct nftnl_expr *e;

	protocol_is(IPPROTO_TCP);
	if (table.objects.used == 0)
		return;
	e = rule_add("objref");
	nftnl_expr_set_u32(e, NFTNL_EXPR_OBJREF_IMM_TYPE,
	    NFT_OBJECT_CT_TIMEOUT);
	nftnl_expr_set_str(e, NFTNL_EXPR_OBJREF_IMM_NAME,
	    lifetimes[lifetime].name);
}
