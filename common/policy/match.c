/*
 * Rules are sorted by their literal tail: the labels after the last wildcard.
 * A look-up is a binary search for each tail of the name, so its cost does not
 * grow with the rules that have nothing to do with it.
 */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "common/log.h"
#include "common/policy/match.h"
#include "common/policy/storage.h"
#include "common/sorted.h"

struct key {
	const uint8_t *tail;
	uint16_t len;
	uint16_t rule; /* past RULES_MAX, a limit */
};

/* The user bounds their number: each took an answer, or a timeout. */
struct settled {
	struct name name; /* first, for settled_compare() */
	bool approved;
};

struct matcher {
	const struct plan *plan;
	const struct rule *storage;
	void *settled; /* a tsearch(3) tree */
	size_t nkeys;
	struct key keys[];
};

void
ruleset_add(struct ruleset *set, size_t i)
{
	set->bits[i / 64] |= UINT64_C(1) << (i % 64);
}

size_t
ruleset_next(const struct ruleset *set, size_t i)
{
	for (; i < RULES_MAX; i = (i | 63) + 1) {
		uint64_t rest = set->bits[i / 64] >> (i % 64);

		if (rest != 0)
			return i + __builtin_ctzll(rest);
	}
	return RULES_MAX;
}

/* Both labels start with their length. */
static bool
label_matches(const uint8_t *pattern, const uint8_t *label)
{
	size_t p = 1, l = 1, star = 0, resume = 0;

	while (l <= label[0]) {
		if (p <= pattern[0] && pattern[p] == '*') {
			star = p++;
			resume = l;
		} else if (p <= pattern[0] && pattern[p] == label[l]) {
			p++;
			l++;
		} else if (star != 0) {
			p = star + 1;
			l = ++resume;
		} else {
			return false;
		}
	}
	while (p <= pattern[0] && pattern[p] == '*')
		p++;
	return p > pattern[0];
}

bool
pattern_matches(const struct name *pattern, const struct name *name)
{
	const uint8_t *p = pattern->wire, *n = name->wire;
	unsigned wanted = name_labels(pattern), given = name_labels(name);

	if (memcmp(p, "\2**", 3) == 0) {
		for (; given > wanted; given--)
			n += n[0] + 1;
	}
	if (given != wanted)
		return false;
	for (; p[0] != 0; p += p[0] + 1, n += n[0] + 1) {
		if (!label_matches(p, n))
			return false;
	}
	/* A wildcard must not carry bytes that no host name has. */
	return name_is_plain(name);
}

static int
key_compare(const void *left, const void *right)
{
	const struct key *a = left, *b = right;

	if (a->len != b->len)
		return a->len - b->len;
	return memcmp(a->tail, b->tail, a->len);
}

static struct key
key_of(const struct name *name, size_t index)
{
	size_t tail = 0;

	for (size_t at = 0; name->wire[at] != 0; at += name->wire[at] + 1) {
		if (memchr(&name->wire[at + 1], '*', name->wire[at]) != NULL)
			tail = at + name->wire[at] + 1;
	}
	return (struct key){ &name->wire[tail], name->len - tail, index };
}

struct matcher *
matcher_new(const struct plan *plan)
{
	struct matcher *m = xcalloc(1,
	    sizeof(*m) +
		(plan->nrules + plan->noverrides) * sizeof(m->keys[0]));

	m->plan = plan;
	m->storage = storage_rule(plan);
	for (size_t i = 0; i < plan->nrules; i++) {
		if (plan->rules[i].kind != RULE_ADDRESS)
			m->keys[m->nkeys++] = key_of(&plan->rules[i].name, i);
	}
	for (size_t i = 0; i < plan->noverrides; i++) {
		if (plan->overrides[i].rule.kind != RULE_ADDRESS)
			m->keys[m->nkeys++] =
			    key_of(&plan->overrides[i].rule.name,
				RULES_MAX + i);
	}
	qsort(m->keys, m->nkeys, sizeof(m->keys[0]), key_compare);
	return m;
}

void
matcher_free(struct matcher *m)
{
	if (m != NULL)
		tdestroy(m->settled, free);
	free(m);
}

static int
settled_compare(const void *a, const void *b)
{
	return name_compare(a, b);
}

void
matcher_set_reply(struct matcher *m, const struct name *name, bool approved)
{
	struct settled *fresh = xcalloc(1, sizeof(*fresh)), **kept;

	*fresh = (struct settled){ *name, approved };
	if ((kept = tsearch(fresh, &m->settled, settled_compare)) == NULL)
		fatal("tsearch");
	if (*kept != fresh)
		free(fresh);
}

bool
override_covers_port(const struct override *limit, const struct rule *rule)
{
	const struct rule *l = &limit->rule;

	return rule->origin != ORIGIN_PLATFORM &&
	    (l->protocol == 0 || l->protocol == rule->protocol) &&
	    (l->port == 0 || l->port == rule->port);
}

bool
overrides_deny_address(const struct plan *plan, const struct rule *rule,
    const struct address *address)
{
	struct address plain = address_unmapped(address);

	for (const struct override *l = plan->overrides;
	     l < &plan->overrides[plan->noverrides]; l++) {
		if (l->rule.kind == RULE_ADDRESS &&
		    override_covers_port(l, rule) &&
		    address_within(&plain, &l->rule.address, l->rule.prefix))
			return true;
	}
	return false;
}

/* Finds the rules and the limits that have the name. */
static void
gather(const struct matcher *m, const struct name *name, struct ruleset *rules,
    struct ruleset *limits)
{
	for (size_t at = 0; at < name->len; at += name->wire[at] + 1) {
		struct key wanted = { &name->wire[at], name->len - at, 0 };

		for (size_t i = sorted_position(&wanted, m->keys, m->nkeys,
			 sizeof(wanted), key_compare);
		     i < m->nkeys && key_compare(&m->keys[i], &wanted) == 0;
		     i++) {
			size_t index = m->keys[i].rule % RULES_MAX;
			bool limit = m->keys[i].rule >= RULES_MAX;
			const struct rule *rule = limit ?
			    &m->plan->overrides[index].rule :
			    &m->plan->rules[index];

			if (rule->kind == RULE_PATTERN ?
				pattern_matches(&rule->name, name) :
				at == 0)
				ruleset_add(limit ? limits : rules, index);
		}
	}
}

/* The limit that overrides the rule: a deny if there is one, else an ask. */
static const struct override *
beaten_by(const struct plan *plan, const struct ruleset *limits,
    const struct rule *rule)
{
	const struct override *best = NULL;

	if (plan->noverrides == 0)
		return NULL;
	RULESET_FOREACH(i, limits) {
		const struct override *l = &plan->overrides[i];

		if (override_covers_port(l, rule) &&
		    (best == NULL || l->effect > best->effect))
			best = l;
	}
	return best;
}

struct match
matcher_find(const struct matcher *m, const struct name *name,
    struct ruleset *rules)
{
	static const struct rule any_port;
	struct ruleset found = { 0 }, limits = { 0 };
	struct settled *const *settled = tfind(name, &m->settled,
	    settled_compare);
	bool approved = settled != NULL && (*settled)->approved;
	bool account = storage_is_account(m->storage, name);
	struct match match = { 0 };

	gather(m, name, &found, &limits);
	match.denied = account ||
	    beaten_by(m->plan, &limits, &any_port) != NULL;
	RULESET_FOREACH(i, &found) {
		const struct rule *rule = &m->plan->rules[i];
		const struct override *l = beaten_by(m->plan, &limits, rule);

		if (account ? rule->origin != ORIGIN_PLATFORM :
			      rule == m->storage)
			continue;
		if (l != NULL && l->effect == EFFECT_ASK && settled == NULL)
			match.ask_line = l->line;
		if (l != NULL && (l->effect == EFFECT_DENY || !approved))
			continue;
		match.exact |= rule->kind == RULE_NAME || approved;
		match.service |= rule->kind == RULE_SERVICE;
		if (rule->kind == RULE_PATTERN)
			match.budgets |= 1 << rule->budget;
		if (rules != NULL && rule->kind != RULE_SERVICE)
			ruleset_add(rules, i);
	}
	match.needs_storage_auth = account && !match.exact;
	return match;
}
