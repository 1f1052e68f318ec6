/* Policy text, as people really save it. */
#ifndef COMMON_POLICY_TEXT_H
#define COMMON_POLICY_TEXT_H

#include <stddef.h>

#define NOT_TEXT \
	"holds NUL bytes, so it is UTF-16 or no text at all; save it as UTF-8"

/* The length of the invisible character that starts the text, or zero. */
size_t invisible_len(const char *);
/* Cuts off a line that ends in LF, CR or both. NULL at the end. */
char *next_line(char **text);

#endif
