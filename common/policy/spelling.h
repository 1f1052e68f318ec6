/* "Did you mean": finds the known word closest to a mistyped one. */
#ifndef COMMON_POLICY_SPELLING_H
#define COMMON_POLICY_SPELLING_H

#define SPELLING_MAX 32

struct spelling {
	const char *typed; /* the caller sets only this */
	const char *best;
	unsigned distance;
	char hint[2 * SPELLING_MAX];
};

/* Keeps a known word if it is close, and closer than those offered before. */
void spelling_offer(struct spelling *, const char *known);
/* Returns "did you mean PREFIXWORD?", or `otherwise` if no word was close. */
const char *spelling_hint(struct spelling *, const char *prefix,
    const char *otherwise);

#endif
