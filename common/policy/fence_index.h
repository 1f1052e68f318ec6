/*
 * An index of patterns over strings of the form /a/b/c. A look-up costs about
 * one hash probe a segment, however many patterns there are. It allocates and
 * changes nothing, so any number of threads may look at once.
 */
#ifndef COMMON_POLICY_FENCE_INDEX_H
#define COMMON_POLICY_FENCE_INDEX_H

#include "common/util.h"

/*
 * The limit on "**" segments that follow another "**", in all patterns
 * together.
 */
#define INDEX_NESTED_MAX 4096

struct index;

/* Each member is the highest rank, or zero, among the patterns that match: */
struct ranks {
	uint32_t self;	/* the subject */
	uint32_t whole; /* the subject, and all below it */
	uint32_t below; /* anything at all below it */
};

struct index *index_new(void);
void index_free(struct index *);
/*
 * Adds a pattern, in which a '*' is a wildcard from byte `fixed` on. Returns
 * 0, ENOMEM, or E2BIG past the limit above.
 */
int index_add(struct index *, const char *pattern, size_t fixed, uint32_t rank);
/* The same, for a pattern that also matches everything below its matches. */
int index_add_tree(struct index *, const char *pattern, size_t fixed,
    uint32_t rank);
struct ranks index_find(const struct index *, const char *subject);
/*
 * Returns the highest rank among the patterns that match everything that this
 * one does. The search is limited by this pattern's length, so among thousands
 * of similar patterns the result may be too low.
 */
uint32_t index_cover(const struct index *, const char *pattern);

#endif
