#include <arpa/inet.h>
#include <string.h>

#include "common/address.h"

const struct network never_granted[] = {
	/* Unspecified, and IPv6's old IPv4-compatible form. */
	{ { AF_INET, { 0 } }, 8 },
	{ { AF_INET6, { 0 } }, 96 },
	/* Link-local, where most clouds keep their metadata. */
	{ { AF_INET, { 169, 254 } }, 16 },
	{ { AF_INET6, { 0xfe, 0x80 } }, 10 },
	/* Multicast and broadcast. */
	{ { AF_INET, { 224 } }, 4 },
	{ { AF_INET, { 255, 255, 255, 255 } }, 32 },
	{ { AF_INET6, { 0xff } }, 8 },
	/* Metadata elsewhere: Azure, Alibaba, Oracle, AWS and Google. */
	{ { AF_INET, { 168, 63, 129, 16 } }, 32 },
	{ { AF_INET, { 100, 100, 100, 200 } }, 32 },
	{ { AF_INET, { 192, 0, 0, 192 } }, 32 },
	{ { AF_INET6, { 0xfd, 0x00, 0x0e, 0xc2 } }, 64 },
	{ { AF_INET6, { 0xfd, 0x20, 0x00, 0xce } }, 64 },
};

const size_t nnever_granted = nitems(never_granted);

static const struct address mapped = { AF_INET6, { [10] = 0xff, 0xff } };
static const struct address nat64 = { AF_INET6, { 0x00, 0x64, 0xff, 0x9b } };

size_t
address_len(int family)
{
	return family == AF_INET ? 4 : 16;
}

struct address
address_from_bytes(int family, const void *bytes)
{
	struct address a = { .family = family };

	memcpy(a.bytes, bytes, address_len(family));
	return a;
}

struct address
address_loopback(int family)
{
	if (family == AF_INET)
		return (struct address){ AF_INET, { 127, 0, 0, 1 } };
	return address_from_bytes(AF_INET6, &in6addr_loopback);
}

bool
address_from_text(struct address *a, const char *text)
{
	memset(a, 0, sizeof(*a));
	a->family = strchr(text, ':') != NULL ? AF_INET6 : AF_INET;
	return inet_pton(a->family, text, a->bytes) == 1;
}

const char *
address_to_text(const struct address *a, char text[INET6_ADDRSTRLEN])
{
	return inet_ntop(a->family, a->bytes, text, INET6_ADDRSTRLEN);
}

struct address
address_from_socket(const union sockaddress *s, uint16_t *port)
{
	if (s->sa.sa_family == AF_INET) {
		*port = ntohs(s->in.sin_port);
		return address_from_bytes(AF_INET, &s->in.sin_addr);
	}
	*port = ntohs(s->in6.sin6_port);
	return address_from_bytes(AF_INET6, &s->in6.sin6_addr);
}

socklen_t
address_to_socket(const struct address *a, uint16_t port, union sockaddress *s)
{
	memset(s, 0, sizeof(*s));
	s->sa.sa_family = a->family;
	if (a->family == AF_INET) {
		s->in.sin_port = htons(port);
		memcpy(&s->in.sin_addr, a->bytes, sizeof(s->in.sin_addr));
		return sizeof(s->in);
	}
	s->in6.sin6_port = htons(port);
	memcpy(&s->in6.sin6_addr, a->bytes, sizeof(s->in6.sin6_addr));
	return sizeof(s->in6);
}

bool
address_valid(const struct address *a)
{
	return a->family == AF_INET6 ||
	    (a->family == AF_INET && address_within(a, a, 32));
}

int
address_compare(const struct address *a, const struct address *b)
{
	return memcmp(a, b, sizeof(*a));
}

struct address
address_masked(const struct address *a, unsigned prefix)
{
	struct address masked = { .family = a->family };

	for (size_t i = 0; i < sizeof(a->bytes) && i * 8 < prefix; i++)
		masked.bytes[i] = a->bytes[i] &
		    (0xff00 >> MIN(prefix - i * 8, 8));
	return masked;
}

bool
address_within(const struct address *a, const struct address *network,
    unsigned prefix)
{
	struct address masked = address_masked(a, prefix);

	return address_compare(&masked, network) == 0;
}

struct address
address_unmapped(const struct address *a)
{
	if (address_within(a, &mapped, 96))
		return address_from_bytes(AF_INET, &a->bytes[12]);
	return *a;
}

bool
address_is_loopback(const struct address *a)
{
	struct address plain = address_unmapped(a);

	if (plain.family == AF_INET)
		return plain.bytes[0] == 127;
	return memcmp(plain.bytes, &in6addr_loopback, 16) == 0;
}

bool
address_is_grantable(const struct address *a)
{
	struct address plain = address_unmapped(a);

	if (address_is_loopback(a))
		return true;
	if (address_within(a, &nat64, 96))
		plain = address_from_bytes(AF_INET, &a->bytes[12]);
	for (size_t i = 0; i < nitems(never_granted); i++) {
		if (address_within(&plain, &never_granted[i].address,
			never_granted[i].prefix))
			return false;
	}
	return true;
}
