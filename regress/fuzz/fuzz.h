/*
 * Helpers for the fuzz targets. A target runs a parser, and checks the result.
 */
#ifndef REGRESS_FUZZ_FUZZ_H
#define REGRESS_FUZZ_FUZZ_H

#undef NDEBUG
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/cursor.h"
#include "common/log.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *, size_t);
size_t LLVMFuzzerCustomMutator(uint8_t *, size_t, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *, size_t, size_t room);

/* Returns a copy of the bytes with a final NUL. The caller frees it. */
static inline char *
text_of(const uint8_t *data, size_t size)
{
	return memcpy(xcalloc(size + 1, 1), data, size);
}

/* The next byte, or zero past the end. */
static inline uint8_t
next_byte(struct cursor *c)
{
	uint8_t byte = 0;

	cursor_u8(c, &byte);
	return byte;
}

static inline void
ignore_line(const char *line)
{
}

#endif
