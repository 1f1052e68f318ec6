#include <ctype.h>
#include <string.h>

#include "flowd/scan.h"

int
scan_peek(struct cursor c)
{
	uint8_t byte;

	return cursor_u8(&c, &byte) ? byte : -1;
}

struct cursor
scan_while(struct cursor *c, int (*test)(int))
{
	struct cursor ahead = *c, taken;
	size_t len = 0;
	uint8_t byte;

	while (cursor_u8(&ahead, &byte) && test(byte))
		len++;
	cursor_sub(c, len, &taken);
	return taken;
}

bool
scan_text(struct cursor *c, const char *text)
{
	struct cursor ahead = *c;
	uint8_t byte;

	for (; *text != '\0'; text++) {
		if (!cursor_u8(&ahead, &byte) ||
		    tolower(byte) != tolower((uint8_t)*text))
			return false;
	}
	*c = ahead;
	return true;
}

bool
scan_equals(struct cursor c, const char *text)
{
	return scan_text(&c, text) && cursor_left(&c) == 0;
}

bool
scan_contains(struct cursor c, const char *text)
{
	while (!scan_text(&c, text)) {
		if (!cursor_skip(&c, 1))
			return false;
	}
	return true;
}

int
is_token(int c)
{
	return isalnum(c) || (c > 0 && strchr("!#$%&'*+-.^_`|~", c) != NULL);
}
