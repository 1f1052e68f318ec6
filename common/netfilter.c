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
#include <string.h>
#include <unistd.h>

#include "proto/firewall.h"
#include "common/netfilter.h"

#define TRIAL "picket-support"
/* An attribute that holds the rest of its message. */
#define NEST(message, field, type)                                       \
	{                                                                \
		sizeof(message) - offsetof(typeof(message), field), type \
	}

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

struct reply {
	struct nlmsghdr header;
	int error;
};

/* Each is a module, nft_NAME. An empty "log" would ask for one more. */
static const char *const needed[] = { "ct", "fib", "limit", "redir", "reject",
	"socket" };

static struct head
head_of(int subsystem, int type, size_t size)
{
	return (struct head){ .header = { .nlmsg_len = size,
				  .nlmsg_type = subsystem << 8 | type,
				  .nlmsg_flags = NLM_F_REQUEST },
		.body.nfgen_family = NFPROTO_INET };
}

static struct name
name_of(uint16_t type, const char *text)
{
	struct name name = { .header = { sizeof(name), type } };

	memcpy(name.text, text, strlen(text));
	return name;
}

static struct number
number_of(uint16_t type, uint32_t value)
{
	return (struct number){ { sizeof(struct number), type }, htonl(value) };
}

/* Returns a socket, or -1. The kernel is done by then, so silence means yes. */
static int
tell(const void *request, size_t size)
{
	int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_NETFILTER);

	if (fd != -1 && send(fd, request, size, 0) == -1) {
		close(fd);
		return -1;
	}
	return fd;
}

static bool
hear(int fd, struct reply *reply)
{
	return recv(fd, reply, sizeof(*reply), MSG_DONTWAIT) > 0 &&
	    reply->header.nlmsg_type == NLMSG_ERROR;
}

static int
ask(const void *request, size_t size)
{
	int fd = tell(request, size), error;
	struct reply reply;

	if (fd == -1)
		return errno;
	error = hear(fd, &reply) ? -reply.error : 0;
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

/* A batch without an end is judged by the kernel, and then thrown away. */
struct trial {
	struct head begin, table;
	struct name name;
	struct number flags;
};

static struct trial
trial_of(uint32_t flags)
{
	struct trial t = {
		head_of(0, NFNL_MSG_BATCH_BEGIN, sizeof(t.begin)),
		head_of(NFNL_SUBSYS_NFTABLES, NFT_MSG_NEWTABLE,
		    sizeof(t) - sizeof(t.begin)),
		name_of(NFTA_TABLE_NAME, TRIAL),
		number_of(NFTA_TABLE_FLAGS, flags),
	};

	t.begin.body.res_id = htons(NFNL_SUBSYS_NFTABLES);
	return t;
}

int
netfilter_has_owned_tables(void)
{
	struct trial trial = trial_of(NFT_TABLE_F_OWNER | TABLE_F_PERSIST);

	return ask(&trial, sizeof(trial));
}

/* A rule with an empty expression: only an unknown one gives ENOENT. */
struct rule {
	struct head head;
	struct name table, chain;
	struct nlattr list, element;
	struct name name;
};

static struct rule
rule_of(const char *expression, uint32_t seq)
{
	struct rule r = { head_of(NFNL_SUBSYS_NFTABLES, NFT_MSG_NEWRULE,
			      sizeof(r)),
		name_of(NFTA_RULE_TABLE, TRIAL),
		name_of(NFTA_RULE_CHAIN, TRIAL),
		NEST(r, list, NFTA_RULE_EXPRESSIONS),
		NEST(r, element, NFTA_LIST_ELEM),
		name_of(NFTA_EXPR_NAME, expression) };

	r.head.header.nlmsg_flags |= NLM_F_CREATE;
	r.head.header.nlmsg_seq = seq;
	return r;
}

/* One batch for all, since the kernel waits for RCU after each. */
static const char *
first_missing(const char *const expressions[], size_t count)
{
	struct {
		struct trial trial;
		struct head chain;
		struct name table, name;
		struct rule rules[nitems(needed)];
	} batch = { .trial = trial_of(0),
		.chain = head_of(NFNL_SUBSYS_NFTABLES, NFT_MSG_NEWCHAIN,
		    sizeof(struct head) + 2 * sizeof(struct name)),
		.table = name_of(NFTA_CHAIN_TABLE, TRIAL),
		.name = name_of(NFTA_CHAIN_NAME, TRIAL) };
	const char *missing = NULL;
	struct reply reply;
	int fd;

	for (size_t i = 0; i < count; i++)
		batch.rules[i] = rule_of(expressions[i], i);
	fd = tell(&batch, (char *)&batch.rules[count] - (char *)&batch);
	while (missing == NULL && hear(fd, &reply)) {
		if (reply.error == -ENOENT && reply.header.nlmsg_seq < count)
			missing = expressions[reply.header.nlmsg_seq];
	}
	close(fd);
	return missing;
}

const char *
netfilter_missing_expression(void)
{
	return first_missing(needed, nitems(needed));
}

int
netfilter_has_queue_target(void)
{
	struct {
		struct head head;
		struct name name;
		struct number revision, is_target;
	} target = {
		head_of(NFNL_SUBSYS_NFT_COMPAT, NFNL_MSG_COMPAT_GET,
		    sizeof(target)),
		name_of(NFTA_COMPAT_NAME, "NFQUEUE"),
		number_of(NFTA_COMPAT_REV, 3),
		number_of(NFTA_COMPAT_TYPE, 1),
	};

	target.head.body.nfgen_family = NFPROTO_IPV4;
	return ask(&target, sizeof(target));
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
	int error = ask(&nothing, sizeof(nothing));

	if (error != 0 || netfilter_has_queue_target() == 0)
		return error;
	return first_missing((const char *[]){ "queue" }, 1) ? ENOENT : 0;
}
