/* Lines, invisible characters and wildcards in the text of a policy. */
#ifndef COMMON_POLICY_TEXT_H
#define COMMON_POLICY_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#define NOT_TEXT \
	"holds NUL bytes, so it is UTF-16 or no text at all; save it as UTF-8"

/*
 * Returns the length of the invisible character that starts the text, or zero.
 */
size_t invisible_len(const char *);
/*
 * Splits off the next line, which ends in LF, CR or CRLF. NULL means the end.
 */
char *next_line(char **text);
/* Matches a label or a path segment. A '*' in the pattern is any bytes. */
bool wildcard_matches(const char *pattern, size_t pattern_len, const char *text,
    size_t len);
/* Returns true if fnmatch(3) matches the text with one of the globs. */
bool matches_any_glob(const char *text, const char *const *globs, size_t count);

#endif
