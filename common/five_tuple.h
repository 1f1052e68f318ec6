#ifndef COMMON_FIVE_TUPLE_H
#define COMMON_FIVE_TUPLE_H

#include "common/address.h"
#include "common/cursor.h"

/* The two ends of a packet. A query's destination address is left zero. */
struct five_tuple {
	struct address source;
	struct address destination;
	uint8_t protocol;
	uint8_t pad;
	/* 0 for a protocol without ports, or where options hide them. */
	uint16_t source_port;
	uint16_t port;
};

/* Reads an IP packet up to the end of its ports. */
bool five_tuple_read(struct cursor *, struct five_tuple *);
bool five_tuple_valid(const struct five_tuple *);
/* The ends of a packet that goes the other way. */
struct five_tuple five_tuple_reversed(const struct five_tuple *);

#endif
