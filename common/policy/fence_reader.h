/* Between the parser of .fence files and the readers of their values. */
#ifndef COMMON_POLICY_FENCE_READER_H
#define COMMON_POLICY_FENCE_READER_H

#include "common/policy/fence.h"

/* What stands between two commas. Only a host's long form has more words. */
struct item {
	const char *words[4];
	size_t nwords;
	bool quoted;
};

struct reader {
	const struct fence_source *source;
	struct fence *fence;
	struct location place;
	struct fence_rule rule; /* the line, list and effect being read */
	size_t count;		/* of rules, toward RULES_MAX */
	int error;
};

void reader_refuse(struct reader *, const char *format, ...) PRINTF_LIKE(2, 3);
void reader_add(struct reader *, const struct fence_rule *);

#endif
