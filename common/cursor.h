/*
 * All bytes from outside are read through a cursor, and all packets are
 * written through a builder. Integers are big-endian.
 */
#ifndef COMMON_CURSOR_H
#define COMMON_CURSOR_H

#include "common/util.h"

struct cursor {
	const uint8_t *data;
	size_t size;
	size_t offset;
};

struct cursor cursor_over(const void *, size_t);
size_t cursor_left(const struct cursor *);

/* Each returns false, and does not advance, if too few bytes are left. */
bool cursor_u8(struct cursor *, uint8_t *);
bool cursor_u16(struct cursor *, uint16_t *);
bool cursor_u32(struct cursor *, uint32_t *);
bool cursor_copy(struct cursor *, void *, size_t);
bool cursor_skip(struct cursor *, size_t);
/* Takes that many bytes as a cursor of their own, for a nested structure. */
bool cursor_sub(struct cursor *, size_t, struct cursor *sub);

/* A write that does not fit sets `full` and stops all later ones. */
struct builder {
	uint8_t *data;
	size_t size;
	size_t used;
	bool full;
};

struct builder builder_over(void *, size_t);
void builder_copy(struct builder *, const void *, size_t);
void builder_u8(struct builder *, uint8_t);
void builder_u16(struct builder *, uint16_t);
void builder_u32(struct builder *, uint32_t);

#endif
