#include <string.h>

#include "common/policy/text.h"
#include "common/util.h"

/* What editors and web pages put in text, and nobody sees. */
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
