/*
 * The kernel goes on sending for a socket whose process is gone. Once the table
 * is gone too, a head that was never allowed would get out.
 */
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <errno.h>
#include <linux/inet_diag.h>
#include <linux/sock_diag.h>

#include "common/log.h"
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

static struct address
address_of(const struct inet_diag_msg *d, const void *bytes)
{
	struct address address = address_from_bytes(d->idiag_family, bytes);

	return address_unmapped(&address);
}

static bool
is_under_check(const struct inet_diag_msg *d)
{
	struct five_tuple tuple = { .source = address_of(d, d->id.idiag_src),
		.destination = address_of(d, d->id.idiag_dst),
		.source_port = ntohs(d->id.idiag_sport),
		.port = ntohs(d->id.idiag_dport) };
	uint32_t mark;

	if (tuple.port != PORT_HTTP && tuple.port != PORT_HTTPS)
		return false;
	if (mark_get(&tuple, &mark) != 0)
		return true;
	mark &= MARK_OPEN(SCOPE_COMMAND);
	return mark != 0 && mark != MARK_OPEN(SCOPE_COMMAND);
}

static void
reset(int fd, struct inet_diag_req_v2 which)
{
	static struct nlbuf request;
	struct nlmsghdr *nlh;

	request.used = 0;
	nlh = mnl_nlmsg_put_header(nlbuf_reserve(&request));
	nlh->nlmsg_type = SOCK_DESTROY;
	nlh->nlmsg_flags = NLM_F_REQUEST;
	memcpy(mnl_nlmsg_put_extra_header(nlh, sizeof(which)), &which,
	    sizeof(which));
	nlbuf_commit(&request);
	errno = netlink_request(fd, &request, &nft.replies);
	if (errno != 0 && errno != ENOENT && errno != ESTALE)
		fatal("cannot reset an unchecked connection, so the firewall "
		      "stays until the next start");
}

static void
reset_family(int fd, uint64_t cgroup_id, uint8_t family)
{
	struct inet_diag_req_v2 request = { .sdiag_family = family,
		.sdiag_protocol = IPPROTO_TCP,
		.idiag_states = SENDING };
	struct nlbuf sockets = { 0 };

	errno = netlink_dump(fd, SOCK_DIAG_BY_FAMILY, &request, sizeof(request),
	    &sockets);
	if (errno != 0)
		fatal("cannot list the command's sockets");
	NLBUF_FOREACH(nlh, &sockets) {
		const struct inet_diag_msg *d = mnl_nlmsg_get_payload(nlh);
		uint64_t owner;

		if (nlh->nlmsg_type != SOCK_DIAG_BY_FAMILY ||
		    !netlink_get(netlink_find(nlh, sizeof(*d),
				     INET_DIAG_CGROUP_ID),
			&owner, sizeof(owner)) ||
		    owner != cgroup_id || !is_under_check(d))
			continue;
		request.id = d->id;
		reset(fd, request);
	}
	nlbuf_free(&sockets);
}

void
orphans_reset(int fd, uint64_t cgroup_id)
{
	reset_family(fd, cgroup_id, AF_INET);
	reset_family(fd, cgroup_id, AF_INET6);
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
