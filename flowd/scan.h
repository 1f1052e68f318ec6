/* Reading text through a cursor. Letter case never matters. */
#ifndef FLOWD_SCAN_H
#define FLOWD_SCAN_H

#include "common/cursor.h"

/* The next byte, which stays where it is; or -1. */
int scan_peek(struct cursor);
/* Takes the bytes for which the test holds, perhaps none. */
struct cursor scan_while(struct cursor *, int (*test)(int));
/* Takes this text, if it comes next. */
bool scan_text(struct cursor *, const char *);
bool scan_equals(struct cursor, const char *);
bool scan_contains(struct cursor, const char *);

/* May it be part of an HTTP method or field name? */
int is_token(int);

#endif
