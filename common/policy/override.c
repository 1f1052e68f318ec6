#include <stdlib.h>
#include <string.h>

#include "common/policy/fence.h"
#include "common/policy/match.h"
#include "common/policy/override.h"

/*
 * Returns true if the .fence file denies all that the rule would open. An ask
 * counts as a deny unless it can be put to the user. A profile's rules are
 * exempt.
 */
static bool
is_overridden(const struct compiler *c, const struct rule *rule)
{
	bool can_ask = c->plan->is_interactive && rule->kind != RULE_ADDRESS;
	struct decision over = fence_decide_host(c->fence, rule);

	return rule->origin != ORIGIN_PLATFORM && over.rule != NULL &&
	    over.effect > (can_ask ? EFFECT_ASK : EFFECT_ALLOW);
}

/* Returns an override for a smaller network inside this one, or NULL. */
static const struct override *
override_inside(const struct plan *plan, const struct rule *network)
{
	for (const struct override *o = plan->overrides;
	     o < &plan->overrides[plan->noverrides]; o++) {
		if (o->rule.kind == RULE_ADDRESS &&
		    override_covers_port(o, network) &&
		    o->rule.prefix > network->prefix &&
		    address_within(&o->rule.address, &network->address,
			network->prefix))
			return o;
	}
	return NULL;
}

/*
 * Adds what the overrides leave of a rule. A network with an override inside it
 * is split in two, recursively, until no part has one. `line` is that
 * override's, for the message if the plan gets full.
 */
static void
add_remainder(struct compiler *c, struct rule rule, unsigned line)
{
	const struct override *hole = NULL;
	unsigned bit = rule.prefix;

	if (c->policy.full || is_overridden(c, &rule))
		return;
	if (rule.kind != RULE_ADDRESS ||
	    (hole = override_inside(c->plan, &rule)) == NULL) {
		policy_add(&c->policy,
		    &(struct location){ c->fence_path, line, NULL }, &rule);
		return;
	}
	rule.prefix++;
	add_remainder(c, rule, hole->line);
	rule.address.bytes[bit / 8] |= 0x80 >> bit % 8;
	add_remainder(c, rule, hole->line);
}

void
overrides_apply(struct compiler *c)
{
	struct plan *plan = c->plan;
	size_t count = plan->nrules;
	struct rule *rules;

	if (plan->noverrides == 0)
		return;
	rules = memcpy(xcalloc(count, sizeof(*rules)), plan->rules,
	    count * sizeof(*rules));
	plan->nrules = 0;
	for (size_t i = 0; i < count; i++)
		add_remainder(c, rules[i], 0);
	policy_finish(&c->policy);
	free(rules);
}
