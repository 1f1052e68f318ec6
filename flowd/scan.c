#include <ctype.h>
#include <string.h>

#include "flowd/scan.h"

#define BLOCK 32

int
scan_peek(struct cursor c)
{
	uint8_t byte;

	return cursor_u8(&c, &byte) ? byte : -1;
}

/* The compiler tests each block with a few vector instructions. */
void
scan_skip_text(struct cursor *c)
{
	for (; c->size - c->offset >= BLOCK; c->offset += BLOCK) {
		const uint8_t *block = &c->data[c->offset];
		uint8_t found = 0;

		for (size_t i = 0; i < BLOCK; i++)
			found |= (block[i] < ' ') | (block[i] == 0x7f);
		if (found)
			return;
	}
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

bool
scan_vector8(struct cursor *c, struct cursor *sub)
{
	uint8_t len;

	return cursor_u8(c, &len) && cursor_sub(c, len, sub);
}

int
is_token(int c)
{
	return isalnum(c) || (c > 0 && strchr("!#$%&'*+-.^_`|~", c) != NULL);
}
