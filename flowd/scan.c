#include <ctype.h>
#include <string.h>

#include "flowd/scan.h"

int
scan_peek(struct cursor c)
{
	uint8_t byte;

	return cursor_u8(&c, &byte) ? byte : -1;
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
	int first = tolower((uint8_t)*text);

	for (; c.offset < c.size; c.offset++) {
		if (tolower(c.data[c.offset]) == first && scan_text(&c, text))
			return true;
	}
	return false;
}

int
is_token(int c)
{
	return isalnum(c) || (c > 0 && strchr("!#$%&'*+-.^_`|~", c) != NULL);
}
