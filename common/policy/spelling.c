#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "common/policy/spelling.h"
#include "common/util.h"

/*
 * The optimal string alignment distance: an insertion, a deletion, a
 * substitution and a swap of two neighbours each count one.
 */
static unsigned
edit_distance(const char *a, size_t alen, const char *b, size_t blen)
{
	uint8_t d[SPELLING_MAX + 1][SPELLING_MAX + 1];

	for (size_t i = 0; i <= SPELLING_MAX; i++)
		d[i][0] = d[0][i] = i;
	for (size_t i = 1; i <= alen; i++) {
		for (size_t j = 1; j <= blen; j++) {
			bool same = tolower((uint8_t)a[i - 1]) == b[j - 1];
			int best = MIN(d[i - 1][j], d[i][j - 1]) + 1;

			best = MIN(best, d[i - 1][j - 1] + !same);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] &&
			    a[i - 2] == b[j - 1])
				best = MIN(best, d[i - 2][j - 2] + 1);
			d[i][j] = best;
		}
	}
	return d[alen][blen];
}

void
spelling_offer(struct spelling *s, const char *known)
{
	const char *a = s->typed + strspn(s->typed, "-");
	const char *b = known + strspn(known, "-");
	size_t alen = strcspn(a, "="), blen = strlen(b);
	unsigned distance;

	if (alen > SPELLING_MAX || blen > SPELLING_MAX)
		return;
	distance = edit_distance(a, alen, b, blen);
	/* Two words are also close if one contains the other. */
	if (distance > MIN((blen + 2) / 3, 3) &&
	    (alen < 3 || memmem(b, blen, a, alen) == NULL) &&
	    (blen < 3 || memmem(a, alen, b, blen) == NULL))
		return;
	if (s->best == NULL || distance < s->distance) {
		s->best = known;
		s->distance = distance;
	}
}

const char *
spelling_hint(struct spelling *s, const char *prefix, const char *otherwise)
{
	if (s->best == NULL)
		return otherwise;
	snprintf(s->hint, sizeof(s->hint), "did you mean %s%s?", prefix,
	    s->best);
	return s->hint;
}
