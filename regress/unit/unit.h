/* Unit tests share cmocka, and a random generator with a fixed seed. */
#ifndef REGRESS_UNIT_UNIT_H
#define REGRESS_UNIT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/log.h"
#include "common/name.h"

#include <cmocka.h>

static inline size_t
roll(size_t sides)
{
	static unsigned short seed[3] = { 2027, 1, 2 };

	return (size_t)nrand48(seed) % sides;
}

/*
 * Returns a copy with a few bytes changed. It has an exact size, so that ASan
 * catches an overread.
 */
static inline uint8_t *
damaged(const void *bytes, size_t *size)
{
	uint8_t *copy;

	if (roll(4) == 0)
		*size = 1 + roll(*size);
	copy = memcpy(xcalloc(1, *size), bytes, *size);
	for (size_t i = roll(4); i > 0; i--)
		copy[roll(*size)] = roll(2) ? roll(256) : roll(4);
	return copy;
}

static inline struct name
named(const char *text)
{
	struct name name;

	assert_true(name_from_text(&name, text));
	return name;
}

#endif
