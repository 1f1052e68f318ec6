#ifndef COMMON_FIVE_TUPLE_H
#define COMMON_FIVE_TUPLE_H

#include "common/address.h"
#include "common/cursor.h"

/*
 * A packet's addresses, protocol and ports. For a DNS query, the destination
 * address is left zero.
 */
struct five_tuple {
	struct address source;
	struct address destination;
	uint8_t protocol;
	uint8_t pad;
	/*
	 * The ports are 0 if the protocol has none, in a later fragment, and
	 * after an IPv6 extension header.
	 */
	uint16_t source_port;
	uint16_t port;
};

/* Reads an IP packet up to the end of its ports. */
bool five_tuple_read(struct cursor *, struct five_tuple *);
bool five_tuple_valid(const struct five_tuple *);
/* Returns the tuple of a packet in the opposite direction. */
struct five_tuple five_tuple_reversed(const struct five_tuple *);

#endif
