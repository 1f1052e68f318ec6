#include <fnmatch.h>
#include <string.h>

#include "common/policy/text.h"
#include "common/util.h"

/* Editors and web pages insert these, and the author cannot see them. */
static const char *const invisibles[] = {
	"\xef\xbb\xbf", /* byte order mark */
	"\xc2\xa0",	/* no-break space */
	"\xe2\x80\xaf", /* narrow no-break space */
	"\xe2\x80\x8b", /* zero-width space */
};

size_t
invisible_len(const char *text)
{
	for (size_t i = 0; (text[0] & 0x80) && i < nitems(invisibles); i++) {
		if (strncmp(text, invisibles[i], strlen(invisibles[i])) == 0)
			return strlen(invisibles[i]);
	}
	return 0;
}

char *
next_line(char **text)
{
	char *line = *text, *end = &line[strcspn(line, "\r\n")];

	if (*line == '\0')
		return NULL;
	*text = end + (end[0] != '\0') + (end[0] == '\r' && end[1] == '\n');
	*end = '\0';
	return line;
}

/*
 * The pieces between the stars are searched for from left to right. Taking the
 * first place of each never rules out a later one, so nothing backtracks.
 */
bool
wildcard_matches(const char *pattern, size_t pattern_len, const char *text,
    size_t len)
{
	const char *star = memchr(pattern, '*', pattern_len), *last, *end;
	size_t head, tail;

	if (star == NULL)
		return pattern_len == len && memcmp(pattern, text, len) == 0;
	last = memrchr(pattern, '*', pattern_len);
	head = star - pattern;
	tail = pattern_len - (last + 1 - pattern);
	if (head + tail > len)
		return false;
	end = &text[len - tail];
	if (memcmp(pattern, text, head) != 0 ||
	    memcmp(&last[1], end, tail) != 0)
		return false;
	for (text += head; star < last; star += len + 1) {
		len = (const char *)memchr(&star[1], '*', last - star) -
		    &star[1];
		if ((text = memmem(text, end - text, &star[1], len)) == NULL)
			return false;
		text += len;
	}
	return true;
}

bool
matches_any_glob(const char *text, const char *const *globs, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (fnmatch(globs[i], text, 0) == 0)
			return true;
	}
	return false;
}
