#include <netinet/in.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>

#include "common/five_tuple.h"

static void
read_ports(struct cursor *c, struct five_tuple *s)
{
	if (s->protocol != IPPROTO_TCP && s->protocol != IPPROTO_UDP)
		return;
	if (cursor_u16(c, &s->source_port))
		cursor_u16(c, &s->port);
}

static bool
read_ipv4(struct cursor *c, struct five_tuple *s)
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
read_ipv6(struct cursor *c, struct five_tuple *s)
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
five_tuple_read(struct cursor *packet, struct five_tuple *s)
{
	struct cursor peek = *packet;
	uint8_t first;

	*s = (struct five_tuple){ 0 };
	if (!cursor_u8(&peek, &first))
		return false;
	if (first >> 4 == 4)
		return read_ipv4(packet, s);
	return first >> 4 == 6 && read_ipv6(packet, s);
}

bool
five_tuple_valid(const struct five_tuple *s)
{
	return address_valid(&s->source) && address_valid(&s->destination) &&
	    s->source.family == s->destination.family;
}

struct five_tuple
five_tuple_reversed(const struct five_tuple *s)
{
	return (struct five_tuple){ .source = s->destination,
		.destination = s->source,
		.protocol = s->protocol,
		.source_port = s->port,
		.port = s->source_port };
}
