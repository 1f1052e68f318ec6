/* Which of a plan's rules cover a name. */
#ifndef COMMON_POLICY_MATCH_H
#define COMMON_POLICY_MATCH_H

#include "common/policy/plan.h"

/* A set of indexes into plan.rules. */
struct ruleset {
	uint64_t bits[RULES_MAX / 64];
};

void ruleset_add(struct ruleset *, size_t);
/* The first member from this index on, or RULES_MAX. */
size_t ruleset_next(const struct ruleset *, size_t);

#define RULESET_FOREACH(i, set)                                \
	for (size_t i = ruleset_next(set, 0); (i) < RULES_MAX; \
	     (i) = ruleset_next(set, (i) + 1))

struct match {
	bool exact;	 /* a RULE_NAME */
	bool service;	 /* a RULE_SERVICE */
	uint8_t budgets; /* a bit for the budget of each RULE_PATTERN */
	bool denied; /* a limit leaves it no port, or it is a storage account */
	bool needs_storage_auth; /* a storage account that is not open to all */
	uint32_t ask_line; /* of an ask that the user has yet to settle, or 0 */
};

struct matcher;

struct matcher *matcher_new(const struct plan *);
void matcher_free(struct matcher *);
/*
 * Adds the name and pattern rules that match to `rules`, unless it is NULL.
 * A rule that a limit overrides for this name does not match.
 */
struct match matcher_find(const struct matcher *, const struct name *,
    struct ruleset *rules);

/* Notes what the user said. Approved, the name counts as an exact one. */
void matcher_set_reply(struct matcher *, const struct name *, bool approved);

/* Does the limit reach that rule's protocol and port? */
bool override_covers_port(const struct override *, const struct rule *);
/* Does a limit on addresses keep this rule from opening that one? */
bool overrides_deny_address(const struct plan *, const struct rule *,
    const struct address *);

/* A '*' stays inside its label; a first label "**" is one label or more. */
bool pattern_matches(const struct name *pattern, const struct name *);

#endif
