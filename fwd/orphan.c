/*
 * The kernel goes on sending for a socket whose process is gone. Once the table
 * is gone too, a head that was never allowed would get out.
 */
#include <errno.h>

#include "common/log.h"
#include "common/sockdiag.h"
#include "fwd/mark.h"
#include "fwd/names.h"
#include "fwd/nft.h"
#include "fwd/orphan.h"
#include "proto/flow.h"

/* The states in which there may be more to send. */
#define SENDING                                                           \
	(1 << TCP_SYN_SENT | 1 << TCP_SYN_RECV | 1 << TCP_ESTABLISHED |   \
	    1 << TCP_FIN_WAIT1 | 1 << TCP_CLOSING | 1 << TCP_CLOSE_WAIT | \
	    1 << TCP_LAST_ACK)

struct search {
	int diag_fd;
	uint64_t cgroup_id;
};

static bool
is_under_check(struct five_tuple tuple)
{
	uint32_t mark;

	if (tuple.port != PORT_HTTP && tuple.port != PORT_HTTPS)
		return false;
	tuple.source = address_unmapped(&tuple.source);
	tuple.destination = address_unmapped(&tuple.destination);
	if (mark_get(&tuple, &mark) != 0)
		return true;
	mark &= MARK_OPEN(SCOPE_COMMAND);
	return mark != 0 && mark != MARK_OPEN(SCOPE_COMMAND);
}

static void
reset_if_orphan(const struct sockdiag_socket *found, void *arg)
{
	const struct search *search = arg;

	if (found->cgroup_id != search->cgroup_id ||
	    !is_under_check(found->tuple))
		return;
	errno = sockdiag_destroy(search->diag_fd, found);
	if (errno != 0 && errno != ENOENT && errno != ESTALE)
		fatal("cannot reset an unchecked connection, so the firewall "
		      "stays until the next start");
}

void
orphans_reset(int fd, uint64_t cgroup_id)
{
	struct sockdiag_filter filter = { .protocol = IPPROTO_TCP,
		.states = SENDING };
	struct search search = { fd, cgroup_id };

	if ((errno = sockdiag_dump(fd, &filter, reset_if_orphan, &search)) != 0)
		fatal("cannot list the command's sockets");
}

/* In a rule of CHAIN_CLIENTS, nothing else that is compared has this size. */
static bool
find_cgroup(const struct nlattr *expressions, uint64_t *id)
{
	const struct nlattr *e;

	mnl_attr_for_each_nested(e, expressions) {
		const struct nlattr *data =
		    netlink_find_in(netlink_find_in(e, NFTA_EXPR_DATA),
			NFTA_CMP_DATA);

		if (netlink_is_text(netlink_find_in(e, NFTA_EXPR_NAME),
			"cmp") &&
		    netlink_get(netlink_find_in(data, NFTA_DATA_VALUE), id,
			sizeof(*id)))
			return true;
	}
	return false;
}

void
orphans_reset_stale(int fd, const char *name)
{
	uint64_t id;

	errno = nft_dump_of(name, NFT_MSG_GETRULE, NFTA_RULE_CHAIN,
	    CHAIN_CLIENTS);
	if (errno != 0 && errno != ENOENT)
		fatal("cannot read the stale table inet %s", name);
	NLBUF_FOREACH(nlh, &nft.replies) {
		const struct nlattr *rule;

		if (NFNL_MSG_TYPE(nlh->nlmsg_type) != NFT_MSG_NEWRULE)
			continue;
		rule = nfnl_find(nlh, NFTA_RULE_EXPRESSIONS);
		if (rule != NULL && find_cgroup(rule, &id)) {
			orphans_reset(fd, id);
			return;
		}
	}
}
