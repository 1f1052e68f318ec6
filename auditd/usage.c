#include <arpa/nameser.h>

#include "auditd/book.h"
#include "auditd/describe.h"
#include "auditd/usage.h"
#include "common/policy/destination.h"
#include "common/policy/preset.h"
#include "common/sorted.h"
#include "proto/firewall.h"
#include "proto/flow.h"
#include "common/role.h"

/* Names asked for within this time of each other may be used in any order. */
#define TOGETHER_MS 1000

struct match
usage_match(const struct name *name, struct ruleset *rules)
{
	static struct matcher *matcher;

	if (matcher == NULL)
		matcher = matcher_new(self.plan);
	return matcher_find(matcher, name, rules);
}

static bool
opens(const struct rule *rule, const struct need *need)
{
	return rule->protocol == need->protocol && rule->port == need->port;
}

/* Adds the rules that allow it to `used`, and says whether there are any. */
static bool
mark_rules(struct ruleset *used, const struct need *need)
{
	struct ruleset rules = { 0 };
	bool found = false;

	usage_match(&need->name, &rules);
	RULESET_FOREACH(i, &rules) {
		if (opens(&self.plan->rules[i], need)) {
			ruleset_add(used, i);
			found = true;
		}
	}
	return found;
}

bool
usage_is_listed(const struct need *need)
{
	return mark_rules(&(struct ruleset){ 0 }, need);
}

static int
need_order(const void *left, const void *right)
{
	const struct need *a = left, *b = right;
	int order = name_compare(&a->name, &b->name);

	if (order == 0)
		order = a->protocol - b->protocol;
	return order != 0 ? order : a->port - b->port;
}

static size_t
position(const struct need *need)
{
	return sorted_position(need, evidence->needs, evidence->nneeds,
	    sizeof(*need), need_order);
}

static void
add_need(const struct need *need)
{
	size_t at = position(need), after = evidence->nneeds - at;
	struct need *place = &evidence->needs[at];

	if (after > 0 && need_order(place, need) == 0)
		return;
	if (evidence->nneeds == NEEDS_MAX) {
		evidence->usage_is_partial = true;
		return;
	}
	memmove(&place[1], place, after * sizeof(*place));
	*place = *need;
	evidence->nneeds++;
}

const struct need *
usage_needs(const struct name *name, size_t *count)
{
	size_t at = position(&(struct need){ .name = *name });

	for (*count = 0; at + *count < evidence->nneeds &&
	     name_compare(&evidence->needs[at + *count].name, name) == 0;
	     ++*count)
		continue;
	return &evidence->needs[at];
}

static void
mark_address_rules(const struct address *address, const struct need *need)
{
	for (size_t i = 0; i < self.plan->nrules; i++) {
		const struct rule *rule = &self.plan->rules[i];

		if (rule->kind == RULE_ADDRESS && opens(rule, need) &&
		    address_within(address, &rule->address, rule->prefix))
			ruleset_add(&evidence->used, i);
	}
}

/* It has the ports of the names whose chains it was in, and none of its own. */
static bool
is_alias(const struct host *host)
{
	struct match match = usage_match(&host->name, NULL);

	return host->allowed && !match.exact && match.budgets == 0;
}

/*
 * A packet does not say which name of its address it is for. So the port goes
 * to the likeliest, and to each other that the job asked for and has not used.
 * Where the name check reads the name, a refusal needs no such guess.
 */
void
usage_note(const struct address *address, uint8_t protocol, uint16_t port,
    bool allows)
{
	struct need need = { .protocol = protocol, .port = port };
	struct host *hosts[BOOK_SHARERS_MAX];
	size_t count = book_hosts(address, hosts);
	bool borrowed = false, doubt = false;

	/* IP options or extension headers can push a port out of the sample. */
	if (allows &&
	    (++evidence->passed_samples >= SAMPLES_BURST || port == 0))
		evidence->usage_is_partial = true;
	if (allows)
		mark_address_rules(address, &need);
	if (self.plan->mode != MODE_AUDIT || count == 0 || port == 0)
		return;
	for (size_t i = 0; i < count; i++) {
		need.name = hosts[i]->name;
		if (i > 0 && !hosts[i]->waiting)
			continue;
		doubt |= i > 0 &&
		    hosts[0]->asked_at < hosts[i]->asked_at + TOGETHER_MS;
		if (allows && (hosts[i]->asked == 0 || is_alias(hosts[i])))
			borrowed = true;
		else if (allows || !flow_is_checked(self.plan, protocol, port))
			add_need(&need);
	}
	hosts[0]->waiting &= doubt;
	for (size_t i = 0; borrowed && i < count; i++) {
		need.name = hosts[i]->name;
		mark_rules(&evidence->used, &need);
	}
}

void
usage_note_name(const struct attempt *a)
{
	struct need need = { .name = a->name,
		.protocol = a->protocol,
		.port = a->number };

	/* What is allowed but not listed is an alias. */
	if (self.plan->mode == MODE_AUDIT && a->name.len != 0 &&
	    (a->verdict != VERDICT_ALLOWED || usage_is_listed(&need)))
		add_need(&need);
}

struct name
usage_subject(const struct attempt *a)
{
	bool apt = a->activity == ACTIVITY_QUERY && a->number == ns_t_srv &&
	    admit_is_apt_service(&a->name);
	struct name name;

	name_tail(&a->name, apt ? 2 : 0, &name);
	return name;
}

/* Where we cannot tell the ports of a name, all of its rules count. */
static struct ruleset
used_rules(void)
{
	struct ruleset used = evidence->used;

	for (size_t i = 0; i < evidence->nsightings; i++) {
		const struct attempt *a = &evidence->sightings[i].attempt;
		const struct need *needs;
		struct name name;
		size_t count;

		if (verdict_violates(a->verdict))
			continue;
		name = usage_subject(a);
		needs = usage_needs(&name, &count);
		if (count == 0 || evidence->usage_is_partial)
			usage_match(&name, &used);
		for (size_t n = 0; n < count; n++)
			mark_rules(&used, &needs[n]);
	}
	return used;
}

/* Null if the evidence has gaps in which a use could hide. */
static json_t *
describe_use(const struct ruleset *used, size_t index)
{
	const struct rule *rule = &self.plan->rules[index];
	struct attempt service = { .name = rule->name,
		.verdict = VERDICT_ALLOWED,
		.activity = ACTIVITY_QUERY,
		.number = ns_t_srv };

	if (rule->kind == RULE_SERVICE ? evidence_find(&service) != NULL :
					 ruleset_next(used, index) == index)
		return json_true();
	if (rule->kind == RULE_ADDRESS)
		return evidence->usage_is_partial ? json_null() : json_false();
	return evidence->unretained[VERDICT_ALLOWED] > 0 ||
		evidence->dnsd_died ?
	    json_null() :
	    json_false();
}

static json_t *
describe_rule(const struct rule *rule, json_t *use)
{
	json_t *object = json_object();
	char text[NAME_TEXT_MAX];

	put_text(object, "entry", destination_line(rule, text));
	put_text(object, "origin", origin_names[rule->origin]);
	if (rule->origin == ORIGIN_PRESET)
		put(object, "preset",
		    json_sprintf("@%s", presets[rule->preset].name));
	put(object, "used", use);
	if (rule->risk != RISK_NONE)
		put_text(object, "risk", risk_codes[rule->risk]);
	return object;
}

json_t *
usage_describe(void)
{
	const struct plan *plan = self.plan;
	json_t *object = json_object(), *rules = json_array();
	struct ruleset used = used_rules();

	for (size_t i = 0; i < plan->nrules; i++)
		json_array_append_new(rules,
		    describe_rule(&plan->rules[i], describe_use(&used, i)));
	put_count(object, "wildcard_budget", plan->budgets[BUDGET_USER]);
	put(object, "name_check", json_boolean(plan->name_check));
	put(object, "rules", rules);
	return object;
}
