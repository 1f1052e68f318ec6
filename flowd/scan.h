/* Functions that read text through a cursor. All ignore letter case. */
#ifndef FLOWD_SCAN_H
#define FLOWD_SCAN_H

#include "common/cursor.h"

/* Returns the next byte without consuming it, or -1 at the end. */
int scan_peek(struct cursor);
/* Consumes bytes that are no control bytes, and may stop before the first. */
void scan_skip_text(struct cursor *);
/* Consumes this text, if it comes next. */
bool scan_text(struct cursor *, const char *);
bool scan_equals(struct cursor, const char *);
bool scan_contains(struct cursor, const char *);

/*
 * Returns nonzero for a byte of an HTTP token, such as a method or field name.
 */
int is_token(int);

/*
 * Consumes and returns the bytes that pass the test, which may be none. It is
 * inline so that the test is too, because it runs for every byte of a head.
 */
static inline struct cursor
scan_while(struct cursor *c, int (*test)(int))
{
	struct cursor taken;
	size_t end = c->offset;

	while (end < c->size && test(c->data[end]))
		end++;
	cursor_sub(c, end - c->offset, &taken);
	return taken;
}

#endif
