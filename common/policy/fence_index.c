/*
 * The index is a trie of path segments, with all of its edges in one hash
 * table. An edge with a wildcard is hashed by the bytes before its first '*'
 * and after its last. The lengths of those two parts are the edge's "shape". A
 * node lists the shapes of its edges, and a look-up probes the table once for
 * each.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/policy/fence_index.h"
#include "common/policy/hash.h"
#include "common/policy/text.h"

#define LITERAL UINT16_MAX /* as the tail of a shape: there is no '*' */

#define PROBE_EFFORT 16 /* what a probe costs, besides its bytes */

struct shape {
	uint16_t head;
	uint16_t tail;
};

struct node {
	struct node *chain; /* in its bucket */
	struct node *parent;
	struct node *any; /* the child "**" */
	struct shape *shapes;
	uint32_t nshapes;
	uint32_t hash;
	uint32_t rank;	 /* of the patterns that end here */
	uint32_t tree;	 /* of those that also match everything below */
	uint32_t below;	 /* of the patterns that continue below */
	uint16_t nested; /* a "**" after another: its number, from 1 */
	uint16_t len;
	struct shape shape;
	char text[];
};

struct index {
	struct node *root;
	struct node **buckets;
	size_t nbuckets; /* a power of two */
	size_t nnodes;
	unsigned nnested;
};

struct search {
	const struct index *index;
	const char *end;
	bool symbolic;	/* the subject is a pattern */
	int64_t effort; /* the remaining work limit, in bytes */
	struct ranks ranks;
	uint8_t *entered; /* a bit for each nested "**" */
};

static void visit(struct search *, const struct node *, const char *);

static inline uint32_t
edge_hash(const struct node *parent, struct shape shape, const char *text,
    size_t len)
{
	uint64_t seed = (uintptr_t)parent * 0xff51afd7ed558ccd;

	if (shape.tail == LITERAL)
		return hash_bytes(seed, text, len);
	return hash_bytes(hash_bytes(seed, text, shape.head),
	    &text[len - shape.tail], shape.tail);
}

static inline bool
same_shape(struct shape a, struct shape b)
{
	return a.head == b.head && a.tail == b.tail;
}

static inline bool
is_any(const char *text, size_t len)
{
	return len == 2 && text[0] == '*' && text[1] == '*';
}

static bool
grow(struct index *index)
{
	size_t count = MAX(index->nbuckets * 2, 64);
	struct node **buckets = calloc(count, sizeof(struct node *)), *n;

	if (buckets == NULL)
		return false;
	for (size_t i = 0; i < index->nbuckets; i++) {
		while ((n = index->buckets[i]) != NULL) {
			index->buckets[i] = n->chain;
			n->chain = buckets[n->hash & (count - 1)];
			buckets[n->hash & (count - 1)] = n;
		}
	}
	free(index->buckets);
	index->buckets = buckets;
	index->nbuckets = count;
	return true;
}

static bool
note_shape(struct node *n, struct shape shape)
{
	struct shape *shapes;

	for (size_t i = 0; i < n->nshapes; i++) {
		if (same_shape(n->shapes[i], shape))
			return true;
	}
	shapes = reallocarray(n->shapes, n->nshapes + 1, sizeof(*shapes));
	if (shapes == NULL)
		return false;
	n->shapes = shapes;
	n->shapes[n->nshapes++] = shape;
	return true;
}

/*
 * Returns the child for a segment, which it adds if need be. NULL means ENOMEM.
 */
static struct node *
child(struct index *index, struct node *parent, const char *text, size_t len,
    bool wild)
{
	const char *first = wild ? memchr(text, '*', len) : NULL;
	struct shape shape = { 0, LITERAL };
	struct node *n, **bucket;
	uint32_t hash;

	if (wild && is_any(text, len))
		shape.head =
		    LITERAL; /* marks "**", which is reached through `any` */
	else if (first != NULL)
		shape = (struct shape){ first - text,
			&text[len - 1] - (char *)memrchr(text, '*', len) };
	if (index->nnodes * 2 >= index->nbuckets && !grow(index))
		return NULL;
	hash = edge_hash(parent, shape, text, len);
	bucket = &index->buckets[hash & (index->nbuckets - 1)];
	for (n = *bucket; n != NULL; n = n->chain) {
		if (n->parent == parent && same_shape(n->shape, shape) &&
		    n->len == len && memcmp(n->text, text, len) == 0)
			return n;
	}
	if ((shape.head != LITERAL && parent != NULL &&
		!note_shape(parent, shape)) ||
	    (n = calloc(1, sizeof(*n) + len + 1)) == NULL)
		return NULL;
	n->chain = *bucket;
	n->parent = parent;
	n->hash = hash;
	n->len = len;
	n->shape = shape;
	memcpy(n->text, text, len);
	index->nnodes++;
	return *bucket = n;
}

struct index *
index_new(void)
{
	struct index *index = calloc(1, sizeof(*index));

	if (index != NULL &&
	    (index->root = child(index, NULL, "", 0, false)) == NULL) {
		index_free(index);
		return NULL;
	}
	return index;
}

void
index_free(struct index *index)
{
	struct node *n;

	if (index == NULL)
		return;
	for (size_t i = 0; i < index->nbuckets; i++) {
		while ((n = index->buckets[i]) != NULL) {
			index->buckets[i] = n->chain;
			free(n->shapes);
			free(n);
		}
	}
	free(index->buckets);
	free(index);
}

static int
add(struct index *index, const char *pattern, size_t fixed, uint32_t rank,
    bool tree)
{
	struct node *n = index->root, *parent;
	bool after_any = false;

	for (const char *at = pattern; at[0] == '/' && at[1] != '\0';) {
		size_t len = strcspn(++at, "/");
		bool wild = (size_t)(at - pattern) >= fixed;
		bool any = wild && is_any(at, len);

		parent = n;
		if (!any || n->shape.head != LITERAL) {
			parent->below = MAX(parent->below, rank);
			if ((n = child(index, parent, at, len, wild)) == NULL)
				return ENOMEM;
		}
		if (any && n != parent && parent->any == NULL) {
			if (after_any && index->nnested == INDEX_NESTED_MAX)
				return E2BIG;
			n->nested = after_any ? ++index->nnested : 0;
			parent->any = n;
		}
		after_any |= any;
		at += len;
	}
	n->rank = MAX(n->rank, rank);
	if (tree)
		n->tree = MAX(n->tree, rank);
	return 0;
}

int
index_add(struct index *index, const char *pattern, size_t fixed, uint32_t rank)
{
	return add(index, pattern, fixed, rank, false);
}

int
index_add_tree(struct index *index, const char *pattern, size_t fixed,
    uint32_t rank)
{
	return add(index, pattern, fixed, rank, true);
}

static inline void
merge_ranks(struct search *s, const struct node *n)
{
	s->ranks.self = MAX(s->ranks.self, n->rank);
	s->ranks.below = MAX(s->ranks.below, n->below);
}

/* Merges the rank of a pattern that matches the subject and all below it. */
static inline void
merge_tree(struct search *s, uint32_t rank)
{
	s->ranks.self = MAX(s->ranks.self, rank);
	s->ranks.whole = MAX(s->ranks.whole, rank);
	s->ranks.below = MAX(s->ranks.below, rank);
}

static inline bool
spend(struct search *s, size_t len)
{
	return (s->effort -= PROBE_EFFORT + len) > 0;
}

/* Follows each edge that matches the segment at `at`, and returns its end. */
static inline const char *
step(struct search *s, const struct node *parent, const char *at)
{
	const struct index *index = s->index;
	const char *text = at + 1, *end = strchrnul(text, '/');
	size_t len = end - text;

	if (s->symbolic && is_any(text, len))
		return end;
	for (size_t i = 0; i < parent->nshapes && spend(s, len); i++) {
		struct shape shape = parent->shapes[i];
		bool literal = shape.tail == LITERAL;
		const struct node *n;
		uint32_t hash;

		if (!literal && (size_t)shape.head + shape.tail > len)
			continue;
		hash = edge_hash(parent, shape, text, len);
		for (n = index->buckets[hash & (index->nbuckets - 1)];
		     n != NULL; n = n->chain) {
			if (n->hash != hash || n->parent != parent ||
			    !same_shape(n->shape, shape))
				continue;
			if (!spend(s, len))
				break;
			if (literal ?
				n->len == len && !memcmp(n->text, text, len) :
				wildcard_matches(n->text, n->len, text, len))
				visit(s, n, end);
		}
	}
	return end;
}

/*
 * Visits a "**" node. It matches any number of segments, so its first visit
 * covers all later ones. Skipping those keeps the search from taking
 * exponential time.
 */
static void
visit_any(struct search *s, const struct node *n, const char *at)
{
	if (n->nested != 0) {
		if (isset(s->entered, n->nested))
			return;
		setbit(s->entered, n->nested);
	}
	merge_ranks(s, n);
	merge_tree(s, n->rank);
	while (n->nshapes != 0 && at != s->end && s->effort > 0)
		at = step(s, n, at);
}

static void
visit(struct search *s, const struct node *n, const char *at)
{
	if (n->tree != 0)
		merge_tree(s, n->tree);
	if (n->any != NULL)
		visit_any(s, n->any, at);
	if (at == s->end)
		merge_ranks(s, n);
	else if (n->nshapes != 0)
		step(s, n, at);
}

static struct ranks
search(const struct index *index, const char *subject, bool symbolic,
    int64_t effort)
{
	uint8_t entered[INDEX_NESTED_MAX / NBBY + 1]
	    __attribute__((uninitialized));
	struct search s = { index, strchr(subject, '\0'), symbolic, effort,
		{ 0 }, entered };

	if (index->nnested != 0)
		memset(entered, 0, index->nnested / NBBY + 1);
	visit(&s, index->root, s.end - subject <= 1 ? s.end : subject);
	return s.ranks;
}

struct ranks
index_find(const struct index *index, const char *subject)
{
	return search(index, subject, false, INT64_MAX);
}

uint32_t
index_cover(const struct index *index, const char *pattern)
{
	return search(index, pattern, true, 32768 + 128 * strlen(pattern)).self;
}
