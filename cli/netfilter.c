/* The requests are laid out by hand: libmnl would load at every start. */
#include <sys/socket.h>

#include <netinet/in.h>

#include <errno.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nf_tables_compat.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/nfnetlink_queue.h>
#include <linux/netlink.h>
#include <unistd.h>

#include "cli/netfilter.h"
#include "proto/firewall.h"

struct head {
	struct nlmsghdr header;
	struct nfgenmsg body;
};

struct name {
	struct nlattr header;
	char text[16];
};

struct number {
	struct nlattr header;
	uint32_t value;
};

static struct head
head_of(int subsystem, int type, size_t size)
{
	return (struct head){ .header = { .nlmsg_len = size,
				  .nlmsg_type = subsystem << 8 | type,
				  .nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK },
		.body.nfgen_family = NFPROTO_IPV4 };
}

static struct number
number_of(uint16_t type, uint32_t value)
{
	return (struct number){ { sizeof(struct number), type }, htonl(value) };
}

static int
ask(const void *request, size_t size)
{
	int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_NETFILTER);
	struct {
		struct nlmsghdr header;
		int error;
	} reply;
	int error = 0;

	if (fd == -1)
		return errno;
	if (send(fd, request, size, 0) == -1 ||
	    recv(fd, &reply, sizeof(reply), MSG_DONTWAIT) == -1)
		error = errno;
	else if (reply.header.nlmsg_type == NLMSG_ERROR)
		error = -reply.error;
	close(fd);
	return error;
}

int
netfilter_has_tables(void)
{
	struct head request = head_of(NFNL_SUBSYS_NFTABLES, NFT_MSG_GETGEN,
	    sizeof(request));

	return ask(&request, sizeof(request));
}

/* The batch has no end, so the kernel judges it and then throws it away. */
int
netfilter_has_owned_tables(void)
{
	struct {
		struct head begin, table;
		struct name name;
		struct number flags;
	} batch = {
		head_of(0, NFNL_MSG_BATCH_BEGIN, sizeof(batch.begin)),
		head_of(NFNL_SUBSYS_NFTABLES, NFT_MSG_NEWTABLE,
		    sizeof(batch) - sizeof(batch.begin)),
		{ { sizeof(batch.name), NFTA_TABLE_NAME }, "picket-support" },
		number_of(NFTA_TABLE_FLAGS,
		    NFT_TABLE_F_OWNER | TABLE_F_PERSIST),
	};

	batch.begin.header.nlmsg_flags = NLM_F_REQUEST;
	batch.begin.body.res_id = htons(NFNL_SUBSYS_NFTABLES);
	return ask(&batch, sizeof(batch));
}

int
netfilter_has_queue(void)
{
	struct {
		struct head head;
		struct nlattr header;
		struct nfqnl_msg_config_cmd command;
	} nothing = {
		head_of(NFNL_SUBSYS_QUEUE, NFQNL_MSG_CONFIG, sizeof(nothing)),
		{ sizeof(nothing) - sizeof(nothing.head), NFQA_CFG_CMD },
		{ .command = NFQNL_CFG_CMD_PF_BIND }, /* which is ignored */
	};
	struct {
		struct head head;
		struct name name;
		struct number revision, is_target;
	} target = {
		head_of(NFNL_SUBSYS_NFT_COMPAT, NFNL_MSG_COMPAT_GET,
		    sizeof(target)),
		{ { sizeof(target.name), NFTA_COMPAT_NAME }, "NFQUEUE" },
		number_of(NFTA_COMPAT_REV, 3),
		number_of(NFTA_COMPAT_TYPE, 1),
	};
	int error = ask(&nothing, sizeof(nothing));

	return error != 0 ? error : ask(&target, sizeof(target));
}
