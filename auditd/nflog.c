#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/nfnetlink_log.h>
#include <linux/netlink.h>

#include "auditd/nflog.h"

#define PACKET_TYPE (NFNL_SUBSYS_ULOG << 8 | NFULNL_MSG_PACKET)
/* An upper bound on NFULA_* types, far above those that Linux defines. */
#define ATTRIBUTE_TYPES 64

/* The last attribute or message may come without its padding. */
static void
skip_padding(struct cursor *c, size_t len)
{
	cursor_skip(c, MIN(NLA_ALIGN(len) - len, cursor_left(c)));
}

/*
 * Walks a message's attributes. Returns false if one is malformed or repeated,
 * or if there is no payload. fwd's rules set a log prefix only for allowed
 * packets, which `prefixed` reports.
 */
static bool
find_payload(struct cursor *c, struct cursor *payload, bool *prefixed)
{
	uint64_t seen = 0;

	while (cursor_left(c) > 0) {
		struct cursor value;
		struct nlattr attr;
		unsigned type;

		if (!cursor_copy(c, &attr, sizeof(attr)) ||
		    attr.nla_len < sizeof(attr) ||
		    !cursor_sub(c, attr.nla_len - sizeof(attr), &value))
			return false;
		skip_padding(c, attr.nla_len);
		type = attr.nla_type & NLA_TYPE_MASK;
		if (type >= ATTRIBUTE_TYPES || (seen >> type & 1))
			return false;
		seen |= UINT64_C(1) << type;
		if (type == NFULA_PAYLOAD)
			*payload = value;
		/* An empty prefix still has its final NUL. */
		if (type == NFULA_PREFIX)
			*prefixed = cursor_left(&value) > 1;
	}
	return seen >> NFULA_PAYLOAD & 1;
}

enum nflog_status
nflog_read(struct cursor *datagram, struct five_tuple *sample)
{
	struct cursor body, payload;
	struct nlmsghdr header;
	bool prefixed = false;

	if (!cursor_copy(datagram, &header, sizeof(header)) ||
	    header.nlmsg_len < sizeof(header) ||
	    !cursor_sub(datagram, header.nlmsg_len - sizeof(header), &body))
		return NFLOG_MALFORMED;
	skip_padding(datagram, header.nlmsg_len);
	if (header.nlmsg_type != PACKET_TYPE)
		return NFLOG_OTHER;
	if (!cursor_skip(&body, sizeof(struct nfgenmsg)) ||
	    !find_payload(&body, &payload, &prefixed) ||
	    !five_tuple_read(&payload, sample))
		return NFLOG_MALFORMED;
	return prefixed ? NFLOG_ALLOWED : NFLOG_REFUSED;
}
