/*
 * This library is preloaded into fwd, and alters the table that fwd sends to
 * the kernel. The variable NFT_FAULT chooses the fault:
 *
 *	old		a table with flags is refused, as before Linux 6.9
 *	no_timeouts	an object is refused, as without
 *CONFIG_NF_CONNTRACK_TIMEOUT
 *	dormant		the table is dormant, and so filters nothing
 *	comment		the first letter of the table's comment is changed
 *	policy		the policy of a base chain is changed
 *	reversed	the rules of each chain are in reverse order
 */
#include <sys/socket.h>

#include <netinet/in.h>

#include <errno.h>
#include <libmnl/libmnl.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nfnetlink.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool
is_wanted(const struct nlmsghdr *nlh, int type, const char *how)
{
	const char *wanted = getenv("NFT_FAULT");

	return nlh->nlmsg_type == (NFNL_SUBSYS_NFTABLES << 8 | type) &&
	    wanted != NULL && strcmp(wanted, how) == 0;
}

/* False if the attribute is missing or zero. */
static bool
replace(const struct nlmsghdr *nlh, uint16_t type, uint32_t value)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, nlh, sizeof(struct nfgenmsg)) {
		if (mnl_attr_get_type(attr) == type && mnl_attr_get_u32(attr)) {
			*(uint32_t *)mnl_attr_get_payload(attr) = htonl(value);
			return true;
		}
	}
	return false;
}

/* The comment follows a byte of type and a byte of length. */
static void
change_comment(const struct nlmsghdr *nlh)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, nlh, sizeof(struct nfgenmsg)) {
		if (mnl_attr_get_type(attr) == NFTA_TABLE_USERDATA)
			((char *)mnl_attr_get_payload(attr))[2] = 'x';
	}
}

ssize_t
send(int fd, const void *data, size_t size, int flags)
{
	int left = size;

	for (struct nlmsghdr *nlh = (void *)data; mnl_nlmsg_ok(nlh, left);
	     nlh = mnl_nlmsg_next(nlh, &left)) {
		if (is_wanted(nlh, NFT_MSG_NEWTABLE, "old") &&
		    replace(nlh, NFTA_TABLE_FLAGS, 0)) {
			errno = EOPNOTSUPP;
			return -1;
		}
		if (is_wanted(nlh, NFT_MSG_NEWOBJ, "no_timeouts"))
			replace(nlh, NFTA_OBJ_TYPE, NFT_OBJECT_MAX + 100);
		if (is_wanted(nlh, NFT_MSG_NEWTABLE, "dormant"))
			replace(nlh, NFTA_TABLE_FLAGS, NFT_TABLE_F_DORMANT);
		if (is_wanted(nlh, NFT_MSG_NEWTABLE, "comment"))
			change_comment(nlh);
		if (is_wanted(nlh, NFT_MSG_NEWCHAIN, "policy"))
			replace(nlh, NFTA_CHAIN_POLICY, NF_DROP);
		if (is_wanted(nlh, NFT_MSG_NEWRULE, "reversed"))
			nlh->nlmsg_flags &= ~NLM_F_APPEND;
	}
	return sendto(fd, data, size, flags, NULL, 0);
}
