/* The verdicts that end a rule. rule.h declares them. */
#include <netinet/in.h>

#include <stdio.h>

#include <libnftnl/expr.h>

#include "fwd/rule.h"

#include <linux/netfilter/xt_NFQUEUE.h>

static void
verdict(int code, const char *chain)
{
	struct nftnl_expr *e = rule_add("immediate");

	nftnl_expr_set_u32(e, NFTNL_EXPR_IMM_DREG, NFT_REG_VERDICT);
	nftnl_expr_set_u32(e, NFTNL_EXPR_IMM_VERDICT, code);
	if (chain != NULL)
		nftnl_expr_set_str(e, NFTNL_EXPR_IMM_CHAIN, chain);
}

void
pass(void)
{
	verdict(NF_ACCEPT, NULL);
}

void
drop(void)
{
	verdict(NF_DROP, NULL);
}

void
go_back(void)
{
	verdict(NFT_RETURN, NULL);
}

void
jump(const char *chain)
{
	verdict(NFT_JUMP, chain);
}

void
go_to(const char *chain)
{
	verdict(NFT_GOTO, chain);
}

void
reject_with_reset(void)
{
	nftnl_expr_set_u32(rule_add("reject"), NFTNL_EXPR_REJECT_TYPE,
	    NFT_REJECT_TCP_RST);
}

void
reject_with_icmp(void)
{
	struct nftnl_expr *e = rule_add("reject");

	nftnl_expr_set_u32(e, NFTNL_EXPR_REJECT_TYPE, NFT_REJECT_ICMPX_UNREACH);
	nftnl_expr_set_u8(e, NFTNL_EXPR_REJECT_CODE,
	    NFT_REJECT_ICMPX_ADMIN_PROHIBITED);
}

void
redirect_to(uint16_t port)
{
	port = htons(port);
	load_constant(&port, sizeof(port));
	nftnl_expr_set_u32(rule_add("redir"), NFTNL_EXPR_REDIR_REG_PROTO_MIN,
	    NFT_REG_1);
}

static void
queue_by_xtables(uint16_t queue, bool bypass)
{
	/*
	 * Pad the structure as the kernel does, so that it reads back the same.
	 * libnftnl frees it.
	 */
	size_t size = roundup(sizeof(struct xt_NFQ_info_v3), sizeof(uint64_t));
	struct xt_NFQ_info_v3 *info = xcalloc(1, size);
	struct nftnl_expr *e = rule_add("target");

	info->queuenum = queue;
	info->queues_total = 1;
	info->flags = bypass ? NFQ_FLAG_BYPASS : 0;
	nftnl_expr_set_str(e, NFTNL_EXPR_TG_NAME, "NFQUEUE");
	nftnl_expr_set_u32(e, NFTNL_EXPR_TG_REV, 3);
	nftnl_expr_set(e, NFTNL_EXPR_TG_INFO, info, size);
}

void
queue_to(uint16_t queue, bool native)
{
	if (native)
		nftnl_expr_set_u16(rule_add("queue"), NFTNL_EXPR_QUEUE_NUM,
		    queue);
	else
		queue_by_xtables(queue, false);
}

void
queue_or_pass(uint16_t queue, bool native)
{
	struct nftnl_expr *e;

	if (!native) {
		queue_by_xtables(queue, true);
		return;
	}
	e = rule_add("queue");
	nftnl_expr_set_u16(e, NFTNL_EXPR_QUEUE_NUM, queue);
	nftnl_expr_set_u16(e, NFTNL_EXPR_QUEUE_FLAGS, NFT_QUEUE_FLAG_BYPASS);
}
