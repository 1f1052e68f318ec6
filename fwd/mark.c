#include "fwd/mark.h"
#include "fwd/nft.h"

#include <linux/netfilter/nfnetlink_conntrack.h>

static struct nlbuf request;

static void
put_tuple(struct nlmsghdr *nlh, const struct five_tuple *tuple)
{
	bool six = tuple->source.family == AF_INET6;
	size_t len = address_len(tuple->source.family);
	struct nlattr *nest = mnl_attr_nest_start(nlh, CTA_TUPLE_ORIG), *part;

	part = mnl_attr_nest_start(nlh, CTA_TUPLE_IP);
	mnl_attr_put(nlh, six ? CTA_IP_V6_SRC : CTA_IP_V4_SRC, len,
	    tuple->source.bytes);
	mnl_attr_put(nlh, six ? CTA_IP_V6_DST : CTA_IP_V4_DST, len,
	    tuple->destination.bytes);
	mnl_attr_nest_end(nlh, part);
	part = mnl_attr_nest_start(nlh, CTA_TUPLE_PROTO);
	mnl_attr_put_u8(nlh, CTA_PROTO_NUM, IPPROTO_TCP);
	mnl_attr_put_u16(nlh, CTA_PROTO_SRC_PORT, htons(tuple->source_port));
	mnl_attr_put_u16(nlh, CTA_PROTO_DST_PORT, htons(tuple->port));
	mnl_attr_nest_end(nlh, part);
	mnl_attr_nest_end(nlh, nest);
}

static struct nlmsghdr *
begin(uint8_t type, const struct five_tuple *tuple)
{
	struct nlmsghdr *nlh;

	request.used = 0;
	nlh = nfnl_begin(&request, NFNL_SUBSYS_CTNETLINK << 8 | type,
	    tuple->source.family, 0);
	put_tuple(nlh, tuple);
	return nlh;
}

static int
ask(void)
{
	nlbuf_commit(&request);
	return netlink_request(nft.fd, &request, &nft.replies);
}

int
mark_get(const struct five_tuple *tuple, uint32_t *mark)
{
	uint32_t found = 0;
	int error;

	begin(IPCTNL_MSG_CT_GET, tuple);
	if ((error = ask()) != 0)
		return error;
	NLBUF_FOREACH(nlh, &nft.replies)
		netlink_get(nfnl_find(nlh, CTA_MARK), &found, sizeof(found));
	*mark = ntohl(found);
	return 0;
}

int
mark_set(const struct five_tuple *tuple, uint32_t mask, uint32_t bits)
{
	struct nlmsghdr *nlh = begin(IPCTNL_MSG_CT_NEW, tuple);

	mnl_attr_put_u32(nlh, CTA_MARK, htonl(bits));
	mnl_attr_put_u32(nlh, CTA_MARK_MASK, htonl(mask));
	return ask();
}
