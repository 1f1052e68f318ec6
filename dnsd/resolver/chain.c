#include <arpa/nameser.h>
#include <string.h>

#include "dnsd/resolver/chain.h"

struct record {
	struct name owner;
	uint16_t type;
	uint16_t class;
	uint32_t ttl;
	struct cursor data; /* at the data, and over the packet up to its end */
};

/* The names in an answer section, before they are known to form a chain. */
struct links {
	size_t count;
	struct link {
		struct name from;
		struct name to;
	} cnames[CHAIN_MAX];
	struct name owner; /* of the records of the asked type */
};

static bool
read_packed_name(struct cursor *c, struct name *name)
{
	uint8_t wire[NS_MAXCDNAME] = { 0 };
	struct cursor unpacked = cursor_over(wire, sizeof(wire));
	int len = ns_name_unpack(c->data, &c->data[c->size],
	    &c->data[c->offset], wire, sizeof(wire));

	return len > 0 && cursor_skip(c, len) && name_read(&unpacked, name);
}

static bool
read_record(struct cursor *c, struct record *r)
{
	uint16_t len;

	if (!read_packed_name(c, &r->owner) || !cursor_u16(c, &r->type) ||
	    !cursor_u16(c, &r->class) || !cursor_u32(c, &r->ttl) ||
	    !cursor_u16(c, &len))
		return false;
	/* A TTL with the top bit set counts as 0 (RFC 2181, section 8). */
	if (r->ttl > INT32_MAX)
		r->ttl = 0;
	r->data = *c;
	r->data.size = c->offset + len;
	return cursor_skip(c, len);
}

/* A name may have only one CNAME, though that record may be repeated. */
static bool
add_link(struct links *links, struct record *r)
{
	struct link link = { .from = r->owner };

	if (!read_packed_name(&r->data, &link.to) || cursor_left(&r->data) != 0)
		return false;
	for (size_t i = 0; i < links->count; i++) {
		if (name_compare(&links->cnames[i].from, &link.from) == 0)
			return name_compare(&links->cnames[i].to, &link.to) ==
			    0;
	}
	if (links->count == CHAIN_MAX)
		return false;
	links->cnames[links->count++] = link;
	return true;
}

static bool
add_address(struct msg_answer *answer, struct record *r)
{
	uint8_t bytes[sizeof(answer->addresses[0])] = { 0 };

	if (!cursor_copy(&r->data, bytes, address_len(answer->family)) ||
	    cursor_left(&r->data) != 0)
		return false;
	for (size_t i = 0; i < answer->naddresses; i++) {
		if (memcmp(answer->addresses[i], bytes, sizeof(bytes)) == 0)
			return true;
	}
	if (answer->naddresses == ADDRESSES_MAX)
		return false;
	memcpy(answer->addresses[answer->naddresses++], bytes, sizeof(bytes));
	return true;
}

/* Returns false if the record cannot be part of a sound answer. */
static bool
add_record(struct chain *chain, struct links *links, struct msg_answer *answer,
    uint16_t asked_type, struct record *r)
{
	if (r->class != ns_c_in)
		return false;
	/* Signatures are not checked, and a DNAME comes with its own CNAME. */
	if (r->type == ns_t_rrsig || r->type == ns_t_dname)
		return true;
	chain->ttl = MIN(chain->ttl, r->ttl);
	if (r->type == ns_t_cname) {
		chain->alias_ttl = MIN(chain->alias_ttl, r->ttl);
		return add_link(links, r);
	}
	if (chain->nfound++ == 0)
		links->owner = r->owner;
	return r->type == asked_type &&
	    name_compare(&links->owner, &r->owner) == 0 &&
	    (answer->family == 0 || add_address(answer, r));
}

/*
 * Follows the CNAMEs from `name`, and lists the aliases in order. Returns true
 * if the walk uses each CNAME once and ends at the owner of the other records.
 */
static bool
walk_links(const struct chain *chain, const struct links *links,
    const struct name *name, struct msg_answer *answer)
{
	for (size_t i = 0; i < links->count;) {
		if (name_compare(&links->cnames[i].from, name) != 0) {
			i++;
			continue;
		}
		if (answer->naliases == links->count)
			return false;
		name = &links->cnames[i].to;
		answer->aliases[answer->naliases++] = *name;
		i = 0;
	}
	return answer->naliases == links->count &&
	    (chain->nfound == 0 || name_compare(&links->owner, name) == 0);
}

/* Reads the authority section for an SOA's negative TTL (RFC 2308). */
static uint32_t
negative_ttl(struct cursor *c, uint16_t count)
{
	struct record r;
	uint32_t minimum;

	while (count-- > 0 && read_record(c, &r)) {
		if (r.type == ns_t_soa &&
		    cursor_skip(&r.data, cursor_left(&r.data) - NS_INT32SZ) &&
		    cursor_u32(&r.data, &minimum))
			return MIN(r.ttl, minimum);
	}
	return 0;
}

bool
header_read(struct cursor *c, struct header *h)
{
	uint16_t class;

	memset(h, 0, sizeof(*h));
	if (!cursor_u16(c, &h->id) || !cursor_u16(c, &h->flags) ||
	    !cursor_u16(c, &h->nquestions) || !cursor_u16(c, &h->nanswers) ||
	    !cursor_u16(c, &h->nauthority) || !cursor_u16(c, &h->nadditional))
		return false;
	return h->nquestions == 0 ||
	    (h->nquestions == 1 && name_read(c, &h->question.name) &&
		cursor_u16(c, &h->question.type) && cursor_u16(c, &class) &&
		class == ns_c_in);
}

void
header_write(struct builder *b, const struct header *h)
{
	builder_u16(b, h->id);
	builder_u16(b, h->flags);
	builder_u16(b, 1);
	builder_u16(b, h->nanswers);
	builder_u16(b, h->nauthority);
	builder_u16(b, h->nadditional);
	builder_copy(b, h->question.name.wire, h->question.name.len);
	builder_u16(b, h->question.type);
	builder_u16(b, ns_c_in);
}

bool
chain_read(struct chain *chain, struct msg_answer *answer, const void *packet,
    size_t size)
{
	const struct question *q = &chain->question;
	struct cursor c = cursor_over(packet, size), start;
	struct links links = { 0 };
	struct record r;
	struct header header;
	size_t size_kept = 0;
	bool sound = true;

	answer->naliases = answer->naddresses = answer->family = 0;
	if (!header_read(&c, &header) || header.nquestions != 1 ||
	    (header.flags & FLAG_TC))
		return false;
	*chain = (struct chain){ .question = header.question,
		.rcode = header.flags & FLAG_RCODE,
		.packet = c,
		.ttl = UINT32_MAX,
		.alias_ttl = UINT32_MAX };
	if (q->type == ns_t_a || q->type == ns_t_aaaa)
		answer->family = q->type == ns_t_a ? AF_INET : AF_INET6;

	start = c;
	for (size_t i = 0; i < header.nanswers; i++) {
		if (!read_record(&c, &r))
			return false;
		sound = sound && add_record(chain, &links, answer, q->type, &r);
		/* Leave out trailing signatures, which apt cannot read. */
		if (r.type != ns_t_rrsig || q->type == ns_t_rrsig) {
			chain->nrecords = i + 1;
			size_kept = c.offset - start.offset;
		}
	}
	cursor_sub(&start, size_kept, &chain->section);
	chain->sound = sound && walk_links(chain, &links, &q->name, answer) &&
	    (chain->rcode == ns_r_noerror || chain->nfound == 0);
	chain->negative_ttl = negative_ttl(&c, header.nauthority);
	return true;
}

/* Copies a record's data, and expands the names in it. */
static bool
expand_data(struct builder *b, struct record *r)
{
	/* The types in use whose data may have compressed names (RFC 3597). */
	static const struct {
		uint16_t type;
		uint8_t offset; /* of the first name */
		uint8_t nnames;
	} types[] = { { ns_t_ns, 0, 1 }, { ns_t_cname, 0, 1 },
		{ ns_t_soa, 0, 2 }, { ns_t_ptr, 0, 1 }, { ns_t_mx, 2, 1 },
		{ ns_t_srv, 6, 1 } };
	struct cursor bytes;
	struct name name;

	for (size_t i = 0; i < nitems(types); i++) {
		if (types[i].type != r->type)
			continue;
		if (!cursor_sub(&r->data, types[i].offset, &bytes))
			return false;
		builder_copy(b, bytes.data, bytes.size);
		for (size_t n = 0; n < types[i].nnames; n++) {
			if (!read_packed_name(&r->data, &name))
				return false;
			builder_copy(b, name.wire, name.len);
		}
	}
	cursor_sub(&r->data, cursor_left(&r->data), &bytes);
	builder_copy(b, bytes.data, bytes.size);
	return true;
}

/* Copies the next record without compression, so that it fits any packet. */
static bool
expand_record(struct builder *b, struct cursor *c)
{
	struct builder length;
	struct record r;

	if (!read_record(c, &r))
		return false;
	builder_copy(b, r.owner.wire, r.owner.len);
	builder_u16(b, r.type);
	builder_u16(b, r.class);
	builder_u32(b, r.ttl);
	length = *b;
	builder_u16(b, 0);
	if (!expand_data(b, &r) || b->full)
		return false;
	builder_u16(&length, b->used - length.used - NS_INT16SZ);
	return true;
}

bool
chain_join(struct chain *joined, struct msg_answer *answer,
    const struct chain *first, const struct chain *second)
{
	static uint8_t packet[UINT16_MAX];
	struct builder b = builder_over(packet, sizeof(packet));
	struct cursor rest = second->packet;

	header_write(&b,
	    &(struct header){ .flags = FLAG_QR | second->rcode,
		.nanswers = first->nrecords + second->nrecords,
		.question = first->question });
	builder_copy(&b, first->section.data, first->section.size);
	for (size_t i = 0; i < second->nrecords; i++) {
		if (!expand_record(&b, &rest))
			return false;
	}
	if (!chain_read(joined, answer, packet, b.used))
		return false;
	joined->negative_ttl = second->negative_ttl;
	return true;
}
