#include "common/role.h"
#include "fwd/conntrack_full.h"
#include "fwd/nft.h"
#include "proto/event.h"

#include <linux/netfilter/nfnetlink_conntrack.h>

static uint32_t
counter(const struct nlmsghdr *nlh, uint16_t type)
{
	uint32_t value = 0;

	netlink_get(nfnl_find(nlh, type), &value, sizeof(value));
	return ntohl(value);
}

uint32_t
conntrack_overflows(void)
{
	uint16_t type = NFNL_SUBSYS_CTNETLINK << 8 |
	    IPCTNL_MSG_CT_GET_STATS_CPU;
	struct nfgenmsg header = { 0 };
	uint32_t total = 0;

	netlink_dump(nft.fd, type, &header, sizeof(header), &nft.replies);
	NLBUF_FOREACH(nlh, &nft.replies) {
		uint32_t drops = counter(nlh, CTA_STATS_DROP);

		/* A clash of two new entries is a drop too, but no overflow. */
		if (nlh->nlmsg_type == type)
			total += counter(nlh, CTA_STATS_EARLY_DROP) + drops -
			    MIN(drops, counter(nlh, CTA_STATS_INSERT_FAILED));
	}
	return total;
}

void
conntrack_check_overflows(uint32_t *seen)
{
	uint32_t count = conntrack_overflows();

	if (count <= *seen)
		return;
	*seen = count;
	finding_send(self.monitor, false, CONTROL_NONE, "conntrack_full",
	    "the kernel's table of connections was full, so allowed ones may "
	    "have failed; raise net.netfilter.nf_conntrack_max");
}
