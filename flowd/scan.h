/* Functions that read text through a cursor. All ignore letter case. */
#ifndef FLOWD_SCAN_H
#define FLOWD_SCAN_H

#include "common/cursor.h"

/* Returns the next byte without consuming it, or -1 at the end. */
int scan_peek(struct cursor);
/* Consumes and returns the bytes that pass the test, which may be none. */
struct cursor scan_while(struct cursor *, int (*test)(int));
/* Consumes this text, if it comes next. */
bool scan_text(struct cursor *, const char *);
bool scan_equals(struct cursor, const char *);
bool scan_contains(struct cursor, const char *);

/*
 * Returns nonzero for a byte of an HTTP token, such as a method or field name.
 */
int is_token(int);

#endif
