/*
 * The index is a tuple space search, as in packet classifiers. A rule is hashed
 * by its literal parts, and its "shape" says which parts those are. A look-up
 * hashes the same parts of the host, once for each shape in use. So its cost
 * depends on the number of shapes, which is small, and not on that of rules.
 */
#include <stdlib.h>
#include <string.h>

#include "common/policy/hash.h"
#include "common/policy/host_match.h"
#include "common/policy/text.h"

/* For "api-*-eu.example.com", `head` is 4, `tail` is 3 and `labels` is 2. */
struct shape {
	uint8_t kind;	/* RULE_NAME, RULE_PATTERN or RULE_ADDRESS */
	uint8_t prefix; /* of a network */
	uint8_t head;	/* the bytes of the first label before any '*' */
	uint8_t tail;	/* the bytes after the last '*', within its label */
	uint8_t labels; /* the labels after that one */
};

struct host_index {
	struct shape *shapes;
	size_t nshapes;
	const struct host_entry **buckets;
	size_t nbuckets; /* a power of two */
	size_t nentries;
	struct host_entry entries[];
};

static bool
is_any_depth(const struct name *pattern)
{
	return memcmp(pattern->wire, "\2**", 3) == 0;
}

/*
 * Matches a pattern label by label. `name` may be a pattern too, and a '*' in
 * it is then matched only by a '*' in `pattern`.
 */
static bool
labels_match(const struct name *pattern, const struct name *name)
{
	const uint8_t *p = pattern->wire, *n = name->wire;
	unsigned wanted = name_labels(pattern), given = name_labels(name);

	for (; given > wanted && is_any_depth(pattern); given--)
		n += n[0] + 1;
	if (given != wanted)
		return false;
	for (; p[0] != 0; p += p[0] + 1, n += n[0] + 1) {
		if (!wildcard_matches((const char *)&p[1], p[0],
			(const char *)&n[1], n[0]))
			return false;
	}
	return true;
}

bool
pattern_matches(const struct name *pattern, const struct name *name)
{
	/* A wildcard must not let through bytes that no host name has. */
	return labels_match(pattern, name) && name_is_plain(name);
}

bool
host_covers(const struct rule *outer, const struct rule *inner)
{
	if (outer->kind == RULE_ADDRESS || inner->kind == RULE_ADDRESS)
		return outer->kind == inner->kind &&
		    outer->prefix <= inner->prefix &&
		    address_within(&inner->address, &outer->address,
			outer->prefix);
	if (outer->kind != RULE_PATTERN)
		return inner->kind != RULE_PATTERN &&
		    name_compare(&outer->name, &inner->name) == 0;
	if (inner->kind != RULE_PATTERN)
		return pattern_matches(&outer->name, &inner->name);
	return (is_any_depth(&outer->name) || !is_any_depth(&inner->name)) &&
	    labels_match(&outer->name, &inner->name);
}

bool
port_covers(const struct rule *outer, const struct rule *inner)
{
	return (outer->protocol == 0 || outer->protocol == inner->protocol) &&
	    (outer->port == 0 ||
		(outer->port <= inner->port &&
		    rule_last_port(inner) <= rule_last_port(outer)));
}

bool
ports_intersect(struct rule *rule, const struct rule *other)
{
	unsigned first = MAX(rule->port, other->port);
	unsigned last = MIN(rule_last_port(rule), rule_last_port(other));

	if (port_covers(other, rule))
		return true;
	if (rule->protocol != other->protocol || first > last)
		return false;
	rule->port = first;
	rule->port_span = last - first;
	return true;
}

bool
rule_covers(const struct rule *outer, const struct rule *inner)
{
	return (outer->kind != RULE_SERVICE || inner->kind == RULE_SERVICE) &&
	    port_covers(outer, inner) && host_covers(outer, inner);
}

static struct shape
shape_of(const struct rule *rule)
{
	struct shape shape = { .kind = RULE_PATTERN };
	const uint8_t *label = rule->name.wire, *star;

	if (rule->kind == RULE_ADDRESS)
		return (struct shape){ RULE_ADDRESS, .prefix = rule->prefix };
	if (rule->kind != RULE_PATTERN)
		return (struct shape){ .kind = RULE_NAME };
	while (shape.head < label[0] && label[1 + shape.head] != '*')
		shape.head++;
	for (; label[0] != 0; label += label[0] + 1) {
		shape.labels++;
		if ((star = memrchr(&label[1], '*', label[0])) != NULL) {
			shape.tail = &label[label[0]] - star;
			shape.labels = 0;
		}
	}
	return shape;
}

/* Hashes the parts that a shape selects. False if the host lacks them. */
static bool
hash_host(const struct rule *host, struct shape shape, uint32_t *hash)
{
	const struct name *name = &host->name;
	struct address network;
	size_t at = 0;

	if ((shape.kind == RULE_ADDRESS) != (host->kind == RULE_ADDRESS))
		return false;
	if (shape.kind == RULE_ADDRESS) {
		network = address_masked(&host->address, shape.prefix);
		*hash = hash_bytes(shape.prefix, &network, sizeof(network));
		return true;
	}
	if (shape.kind == RULE_NAME) {
		*hash = hash_bytes(0, name->wire, name->len);
		return true;
	}
	for (unsigned n = name_labels(name); n > shape.labels; n--)
		at += name->wire[at] + 1;
	if (shape.head > name->wire[0] || shape.tail > at)
		return false;
	at -= shape.tail;
	*hash = hash_bytes(hash_bytes(1, &name->wire[1], shape.head),
	    &name->wire[at], name->len - at);
	return true;
}

struct host_index *
host_index_new(size_t capacity)
{
	struct host_index *index = calloc(1,
	    sizeof(*index) + capacity * sizeof(index->entries[0]));

	if (index == NULL)
		return NULL;
	for (index->nbuckets = 1; index->nbuckets < 2 * capacity;)
		index->nbuckets *= 2;
	index->buckets = calloc(index->nbuckets, sizeof(struct host_entry *));
	index->shapes = calloc(capacity + 1, sizeof(struct shape));
	if (index->buckets != NULL && index->shapes != NULL)
		return index;
	host_index_free(index);
	return NULL;
}

void
host_index_free(struct host_index *index)
{
	if (index == NULL)
		return;
	free(index->buckets);
	free(index->shapes);
	free(index);
}

void
host_index_add(struct host_index *index, const struct rule *rule, uint32_t id)
{
	struct host_entry *entry = &index->entries[index->nentries++];
	const struct host_entry **bucket;
	struct shape shape = shape_of(rule);

	*entry = (struct host_entry){ .rule = rule, .id = id };
	hash_host(rule, shape, &entry->hash);
	bucket = &index->buckets[entry->hash & (index->nbuckets - 1)];
	entry->next = *bucket;
	*bucket = entry;
	for (size_t i = 0; i < index->nshapes; i++) {
		if (memcmp(&index->shapes[i], &shape, sizeof(shape)) == 0)
			return;
	}
	index->shapes[index->nshapes++] = shape;
}

const struct host_entry *
host_search_next(struct host_search *s)
{
	const struct host_index *index = s->index;
	const struct host_entry *entry;

	for (;;) {
		while ((entry = s->next) != NULL) {
			s->next = entry->next;
			if (entry->hash == s->hash)
				return entry;
		}
		if (s->shapes_done == index->nshapes)
			return NULL;
		if (hash_host(s->host, index->shapes[s->shapes_done++],
			&s->hash))
			s->next =
			    index->buckets[s->hash & (index->nbuckets - 1)];
	}
}
