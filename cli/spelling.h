/* "Did you mean": the known word nearest to one that was mistyped. */
#ifndef CLI_SPELLING_H
#define CLI_SPELLING_H

#define SPELLING_MAX 32

struct spelling {
	const char *typed; /* the caller sets only this */
	const char *best;
	unsigned distance;
	char hint[2 * SPELLING_MAX];
};

void spelling_offer(struct spelling *, const char *known);
/* A question that names the best word behind `prefix`, else `otherwise`. */
const char *spelling_hint(struct spelling *, const char *prefix,
    const char *otherwise);

#endif
