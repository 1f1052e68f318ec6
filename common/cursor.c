#include <endian.h>
#include <string.h>

#include "common/cursor.h"

struct cursor
cursor_over(const void *data, size_t size)
{
	return (struct cursor){ .data = data, .size = size };
}

size_t
cursor_left(const struct cursor *c)
{
	return c->size - c->offset;
}

bool
cursor_skip(struct cursor *c, size_t len)
{
	if (len > cursor_left(c))
		return false;
	c->offset += len;
	return true;
}

bool
cursor_sub(struct cursor *c, size_t len, struct cursor *sub)
{
	if (!cursor_skip(c, len))
		return false;
	*sub = cursor_over(&c->data[c->offset - len], len);
	return true;
}

bool
cursor_copy(struct cursor *c, void *out, size_t len)
{
	if (!cursor_skip(c, len))
		return false;
	memcpy(out, &c->data[c->offset - len], len);
	return true;
}

bool
cursor_u8(struct cursor *c, uint8_t *out)
{
	return cursor_copy(c, out, sizeof(*out));
}

bool
cursor_u16(struct cursor *c, uint16_t *out)
{
	if (!cursor_copy(c, out, sizeof(*out)))
		return false;
	*out = be16toh(*out);
	return true;
}

bool
cursor_u32(struct cursor *c, uint32_t *out)
{
	if (!cursor_copy(c, out, sizeof(*out)))
		return false;
	*out = be32toh(*out);
	return true;
}

struct builder
builder_over(void *data, size_t size)
{
	return (struct builder){ .data = data, .size = size };
}

void
builder_copy(struct builder *b, const void *data, size_t len)
{
	if (len > b->size - b->used)
		b->full = true;
	if (b->full || len == 0)
		return;
	memcpy(&b->data[b->used], data, len);
	b->used += len;
}

void
builder_u8(struct builder *b, uint8_t value)
{
	builder_copy(b, &value, sizeof(value));
}

void
builder_u16(struct builder *b, uint16_t value)
{
	value = htobe16(value);
	builder_copy(b, &value, sizeof(value));
}

void
builder_u32(struct builder *b, uint32_t value)
{
	value = htobe32(value);
	builder_copy(b, &value, sizeof(value));
}
