#include <netinet/in.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>

#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/nfnetlink_log.h>
#include <linux/netlink.h>

#include "auditd/nflog.h"

#define PACKET_TYPE (NFNL_SUBSYS_ULOG << 8 | NFULNL_MSG_PACKET)
/* Twice what kernels know today. */
#define ATTRIBUTE_TYPES 64

static void
read_ports(struct cursor *c, struct sample *s)
{
	if (s->protocol != IPPROTO_TCP && s->protocol != IPPROTO_UDP)
		return;
	if (cursor_u16(c, &s->source_port))
		cursor_u16(c, &s->port);
}

static bool
read_ipv4(struct cursor *c, struct sample *s)
{
	struct ip ip;

	if (!cursor_copy(c, &ip, sizeof(ip)) || ip.ip_hl < sizeof(ip) / 4)
		return false;
	s->source = address_from_bytes(AF_INET, &ip.ip_src);
	s->destination = address_from_bytes(AF_INET, &ip.ip_dst);
	s->protocol = ip.ip_p;
	if ((ntohs(ip.ip_off) & IP_OFFMASK) == 0 &&
	    cursor_skip(c, 4 * ip.ip_hl - sizeof(ip)))
		read_ports(c, s);
	return true;
}

static bool
read_ipv6(struct cursor *c, struct sample *s)
{
	struct ip6_hdr ip;

	if (!cursor_copy(c, &ip, sizeof(ip)))
		return false;
	s->source = address_from_bytes(AF_INET6, &ip.ip6_src);
	s->destination = address_from_bytes(AF_INET6, &ip.ip6_dst);
	s->protocol = ip.ip6_nxt;
	read_ports(c, s);
	return true;
}

bool
nflog_read_packet(struct cursor packet, struct sample *s)
{
	struct cursor peek = packet;
	uint8_t first;

	*s = (struct sample){ 0 };
	if (!cursor_u8(&peek, &first))
		return false;
	if (first >> 4 == 4)
		return read_ipv4(&packet, s);
	return first >> 4 == 6 && read_ipv6(&packet, s);
}

/* The last attribute or message may come without its padding. */
static void
skip_padding(struct cursor *c, size_t len)
{
	cursor_skip(c, MIN(NLA_ALIGN(len) - len, cursor_left(c)));
}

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
		/* Every sample has a prefix, if only an empty string. */
		if (type == NFULA_PREFIX)
			*prefixed = cursor_left(&value) > 1;
	}
	return seen >> NFULA_PAYLOAD & 1;
}

enum nflog_status
nflog_read(struct cursor *datagram, struct sample *sample)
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
	    !nflog_read_packet(payload, sample))
		return NFLOG_MALFORMED;
	return prefixed ? NFLOG_PASSED : NFLOG_SAMPLE;
}
