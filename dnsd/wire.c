#include <arpa/nameser.h>
#include <stdlib.h>
#include <string.h>

#include "dnsd/wire.h"

#define POINTER	     0xc000
#define OPT_SIZE     (1 + NS_RRFIXEDSZ)
#define RECORD_FIXED (NS_INT16SZ + NS_RRFIXEDSZ)
/* In our records, the owner pointer, type and class precede the TTL. */
#define BEFORE_TTL (3 * NS_INT16SZ)

static int
read_opt(struct query *q, struct cursor *c)
{
	uint16_t type, size, flags, len;
	uint8_t owner, rcode, version;

	if (!cursor_u8(c, &owner) || owner != 0 || !cursor_u16(c, &type) ||
	    type != ns_t_opt || !cursor_u16(c, &size) ||
	    !cursor_u8(c, &rcode) || !cursor_u8(c, &version) ||
	    !cursor_u16(c, &flags) || !cursor_u16(c, &len) ||
	    !cursor_skip(c, len))
		return ns_r_formerr;
	q->edns = true;
	q->udp_size = MAX(NS_PACKETSZ, MIN(size, UDP_REPLY_MAX));
	return version == 0 ? 0 : RCODE_BADVERS;
}

int
query_read(struct query *q, const void *packet, size_t size)
{
	struct cursor c = cursor_over(packet, size), question;
	uint16_t counts[ns_s_max], class;
	int rcode = 0;

	q->nechoed = 0;
	q->edns = false;
	q->udp_size = NS_PACKETSZ;
	if (!cursor_u16(&c, &q->id) || !cursor_u16(&c, &q->flags) ||
	    (q->flags & FLAG_QR))
		return QUERY_IGNORE;
	for (size_t i = 0; i < nitems(counts); i++) {
		if (!cursor_u16(&c, &counts[i]))
			return QUERY_IGNORE;
	}
	if (q->flags & FLAG_OPCODE)
		return ns_r_notimpl;

	question = c;
	if (counts[ns_s_qd] != 1 || !name_read(&c, &q->question.name) ||
	    !cursor_u16(&c, &q->question.type) || !cursor_u16(&c, &class))
		return ns_r_formerr;
	q->nechoed = q->question.name.len + NS_QFIXEDSZ;
	cursor_copy(&question, q->echoed, q->nechoed);

	if (counts[ns_s_an] != 0 || counts[ns_s_ns] != 0 || counts[ns_s_ar] > 1)
		return ns_r_formerr;
	if (counts[ns_s_ar] == 1)
		rcode = read_opt(q, &c);
	if (cursor_left(&c) != 0)
		return ns_r_formerr;
	return rcode == 0 && class != ns_c_in ? ns_r_refused : rcode;
}

static void
put_record(struct builder *b, size_t owner_at, uint16_t type, const void *data,
    size_t len)
{
	builder_u16(b, POINTER | owner_at);
	builder_u16(b, type);
	builder_u16(b, ns_c_in);
	builder_u32(b, 0);
	builder_u16(b, len);
	builder_copy(b, data, len);
}

struct records
records_from_answer(const struct question *q, const struct msg_answer *answer)
{
	size_t len = address_len(answer->family), owner_at = NS_HFIXEDSZ;
	size_t start = NS_HFIXEDSZ + q->name.len + NS_QFIXEDSZ;
	size_t size = answer->naddresses * (RECORD_FIXED + len);
	struct builder b;

	for (size_t i = 0; i < answer->naliases; i++)
		size += RECORD_FIXED + answer->aliases[i].len;
	b = builder_over(xcalloc(1, size), size);
	for (size_t i = 0; i < answer->naliases; i++) {
		const struct name *alias = &answer->aliases[i];

		put_record(&b, owner_at, ns_t_cname, alias->wire, alias->len);
		owner_at = start + b.used - alias->len;
	}
	for (size_t i = 0; i < answer->naddresses; i++)
		put_record(&b, owner_at, q->type, answer->addresses[i], len);
	return (struct records){ b.data, b.used,
		answer->naliases + answer->naddresses, true };
}

/* Copies the whole records that fit, for clients that never try TCP. */
static uint16_t
put_our_records(struct builder *b, const struct reply *reply, size_t room)
{
	struct cursor c = cursor_over(reply->records->bytes,
	    MIN(reply->records->size, room));
	struct cursor start, data;
	uint16_t count = 0, len;

	while (cursor_sub(&c, BEFORE_TTL, &start) &&
	    cursor_skip(&c, NS_INT32SZ) && cursor_u16(&c, &len) &&
	    cursor_sub(&c, len, &data)) {
		builder_copy(b, start.data, start.size);
		builder_u32(b, reply->ttl);
		builder_u16(b, len);
		builder_copy(b, data.data, data.size);
		count++;
	}
	return count;
}

static uint16_t
put_records(struct builder *b, const struct reply *reply, size_t room)
{
	const struct records *records = reply->records;

	if (records->ours)
		return put_our_records(b, reply, room);
	if (records->size > room)
		return 0;
	builder_copy(b, records->bytes, records->size);
	return records->count;
}

void
reply_write(struct builder *b, const struct query *q, const struct reply *reply)
{
	static const uint8_t zeroes[NS_HFIXEDSZ];
	struct builder header = *b;
	bool edns = q->edns &&
	    (reply->records != NULL || reply->rcode == RCODE_BADVERS);
	uint16_t count = 0;
	uint16_t flags = FLAG_QR | FLAG_RA |
	    (q->flags & (FLAG_OPCODE | FLAG_RD | FLAG_CD)) |
	    (reply->rcode & FLAG_RCODE);

	builder_copy(b, zeroes, sizeof(zeroes));
	builder_copy(b, q->echoed, q->nechoed);
	if (reply->records != NULL) {
		count = put_records(b, reply,
		    b->size - b->used - (edns ? OPT_SIZE : 0));
		if (count < reply->records->count)
			flags |= FLAG_TC;
	}
	if (edns) {
		builder_u8(b, 0);
		builder_u16(b, ns_t_opt);
		builder_u16(b, QUERY_MAX);
		builder_u32(b, (uint32_t)(reply->rcode >> 4) << 24);
		builder_u16(b, 0);
	}

	builder_u16(&header, q->id);
	builder_u16(&header, flags);
	builder_u16(&header, q->nechoed > 0);
	builder_u16(&header, count);
	builder_u16(&header, 0);
	builder_u16(&header, edns);
}
