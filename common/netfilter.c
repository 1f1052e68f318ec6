#include <errno.h>
#include <unistd.h>

#include "common/netfilter.h"
#include "common/netlink.h"
#include "proto/firewall.h"

#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nf_tables_compat.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/nfnetlink_queue.h>

/* The name of the table and the chain in a dry run. */
#define DRY_RUN "picket-support"

/*
 * Each of these expressions is a module, nft_NAME. "log" is left out, since
 * without attributes it would make the kernel load a syslog logger too.
 */
static const char *const needed[] = { "ct", "fib", "limit", "redir", "reject",
	"socket" };

static struct nlbuf request, replies;

/* Sends `request` on a new socket, and empties it. Returns the first errno. */
static int
send_request(void)
{
	int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_NETFILTER);
	int error = errno;

	replies.used = 0;
	if (fd != -1) {
		error = netlink_request(fd, &request, &replies);
		close(fd);
	}
	request.used = 0;
	return error;
}

static struct nlmsghdr *
begin_nft(uint8_t type)
{
	return nfnl_begin(&request, NFNL_SUBSYS_NFTABLES << 8 | type,
	    NFPROTO_INET, 0);
}

int
netfilter_has_tables(void)
{
	begin_nft(NFT_MSG_GETGEN);
	nlbuf_commit(&request);
	return send_request();
}

/*
 * Begins a batch that creates a table. The batch never gets its end message, so
 * the kernel checks each request in it and then aborts the transaction.
 */
static void
begin_dry_run(uint32_t table_flags)
{
	struct nlmsghdr *nlh;

	nfnl_begin(&request, NFNL_MSG_BATCH_BEGIN, NFPROTO_INET,
	    NFNL_SUBSYS_NFTABLES);
	nlbuf_commit(&request);
	nlh = begin_nft(NFT_MSG_NEWTABLE);
	mnl_attr_put_strz(nlh, NFTA_TABLE_NAME, DRY_RUN);
	mnl_attr_put_u32(nlh, NFTA_TABLE_FLAGS, htonl(table_flags));
	nlbuf_commit(&request);
}

int
netfilter_has_owned_tables(void)
{
	begin_dry_run(NFT_TABLE_F_OWNER | TABLE_F_PERSIST);
	return send_request();
}

/*
 * Adds a rule whose one expression has no attributes. That may well be invalid,
 * but only an expression that the kernel lacks gives ENOENT.
 */
static void
add_rule(const char *expression, uint32_t seq)
{
	struct nlmsghdr *nlh = begin_nft(NFT_MSG_NEWRULE);
	struct nlattr *list, *element;

	nlh->nlmsg_flags |= NLM_F_CREATE;
	nlh->nlmsg_seq = seq;
	mnl_attr_put_strz(nlh, NFTA_RULE_TABLE, DRY_RUN);
	mnl_attr_put_strz(nlh, NFTA_RULE_CHAIN, DRY_RUN);
	list = mnl_attr_nest_start(nlh, NFTA_RULE_EXPRESSIONS);
	element = mnl_attr_nest_start(nlh, NFTA_LIST_ELEM);
	mnl_attr_put_strz(nlh, NFTA_EXPR_NAME, expression);
	mnl_attr_nest_end(nlh, element);
	mnl_attr_nest_end(nlh, list);
	nlbuf_commit(&request);
}

/* All share one batch, since each abort costs an RCU grace period. */
static const char *
first_missing(const char *const expressions[], size_t count)
{
	struct nlmsghdr *chain;

	begin_dry_run(0);
	chain = begin_nft(NFT_MSG_NEWCHAIN);
	mnl_attr_put_strz(chain, NFTA_CHAIN_TABLE, DRY_RUN);
	mnl_attr_put_strz(chain, NFTA_CHAIN_NAME, DRY_RUN);
	nlbuf_commit(&request);
	for (size_t i = 0; i < count; i++)
		add_rule(expressions[i], i);
	send_request();
	NLBUF_FOREACH(nlh, &replies) {
		if (netlink_error(nlh) == ENOENT && nlh->nlmsg_seq < count)
			return expressions[nlh->nlmsg_seq];
	}
	return NULL;
}

const char *
netfilter_missing_expression(void)
{
	return first_missing(needed, nitems(needed));
}

int
netfilter_has_queue_target(void)
{
	struct nlmsghdr *nlh = nfnl_begin(&request,
	    NFNL_SUBSYS_NFT_COMPAT << 8 | NFNL_MSG_COMPAT_GET, NFPROTO_IPV4, 0);

	mnl_attr_put_strz(nlh, NFTA_COMPAT_NAME, "NFQUEUE");
	mnl_attr_put_u32(nlh, NFTA_COMPAT_REV, htonl(3));
	/* Type 1 is a target, and 0 a match. */
	mnl_attr_put_u32(nlh, NFTA_COMPAT_TYPE, htonl(1));
	nlbuf_commit(&request);
	return send_request();
}

int
netfilter_has_queue(void)
{
	/* A kernel with nfnetlink_queue accepts this command and ignores it. */
	struct nfqnl_msg_config_cmd no_op = { NFQNL_CFG_CMD_PF_BIND, 0, 0 };
	struct nlmsghdr *nlh = nfnl_begin(&request,
	    NFNL_SUBSYS_QUEUE << 8 | NFQNL_MSG_CONFIG, NFPROTO_INET, 0);
	int error;

	mnl_attr_put(nlh, NFQA_CFG_CMD, sizeof(no_op), &no_op);
	nlbuf_commit(&request);
	if ((error = send_request()) != 0 || netfilter_has_queue_target() == 0)
		return error;
	return first_missing((const char *[]){ "queue" }, 1) ? ENOENT : 0;
}
