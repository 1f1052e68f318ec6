/*
 * Fuzzes the narrowing of the plan that a user sends to picket-sandboxd. If
 * that plan is valid, the narrowed one must be valid too, and must open nothing
 * that the job may not reach.
 *
 * The input is a line of entries, and then changes to the plan: a part, an
 * offset and a byte for each.
 */
#include "common/policy/match.h"
#include "common/policy/policy.h"
#include "regress/fuzz/fuzz.h"
#include "sandbox/server/server.h"

#define JOB	"a.test *.b.test **.c.test 192.0.2.0/25:22 [2001:db8::1]:22"
#define ENTRIES 8

static struct plan job, request, got;

static void
fill(struct plan *plan, const char *entries)
{
	char entry[ENTRY_MAX], cause[CAUSE_MAX];

	memset(plan, 0, offsetof(struct plan, rules[ENTRIES]));
	memset(plan->overrides, 0, sizeof(plan->overrides[0]));
	plan->uid = 1;
	plan->id[0] = 'a';
	plan->dns.upstreams[plan->dns.nupstreams++].family = AF_INET;
	for (int used; plan->nrules < ENTRIES &&
	     sscanf(entries, "%300s%n", entry, &used) == 1;
	     entries += used)
		plan->nrules += destination_parse(&plan->rules[plan->nrules],
		    entry, DIALECT_PICKET, cause);
	plan->overrides[0] = (struct override){ plan->rules[0], 1,
		EFFECT_DENY };
}

static void
change(struct cursor *c)
{
	size_t part = next_byte(c) % (ENTRIES + 2);
	uint16_t at = 0;
	uint8_t *byte;

	cursor_u16(c, &at);
	if (part < ENTRIES)
		byte = (uint8_t *)&request.rules[part] +
		    at % sizeof(struct rule);
	else if (part == ENTRIES)
		byte = (uint8_t *)request.overrides +
		    at % sizeof(struct override);
	else
		byte = (uint8_t *)&request + at % offsetof(struct plan, rules);
	*byte = next_byte(c);
}

static bool
opens(const struct rule *outer, const struct rule *r)
{
	if (outer->protocol != r->protocol || outer->port != r->port)
		return false;
	if (r->kind == RULE_ADDRESS)
		return outer->kind == RULE_ADDRESS &&
		    outer->prefix <= r->prefix &&
		    address_within(&r->address, &outer->address, outer->prefix);
	if (outer->kind == RULE_NAME)
		return rule_compare_hosts(outer, r) == 0;
	/* For a pattern, check only that it lies below one of the job's. */
	if (outer->kind == RULE_PATTERN && r->kind == RULE_PATTERN) {
		struct name suffix, head;

		name_tail(&outer->name, 1, &suffix);
		return name_head(&r->name, &suffix, &head);
	}
	return outer->kind == RULE_PATTERN &&
	    pattern_matches(&outer->name, &r->name);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor c = cursor_over(data, size);
	char *text = text_of(data, size), *rest = text;

	log_init(ignore_line, EXIT_FAILURE);
	if (job.nrules == 0)
		fill(&job, JOB);
	fill(&request, strsep(&rest, "\n"));
	cursor_skip(&c, rest != NULL ? (size_t)(rest - text) : size);
	free(text);
	while (cursor_left(&c) > 0)
		change(&c);
	if (!plan_valid(&request))
		return 0;
	memset(&got, 0, offsetof(struct plan, rules));
	narrow(&got, &request, &job);
	got.uid = 1;
	assert(plan_valid(&got));
	for (const struct rule *r = got.rules; r < &got.rules[got.nrules];
	     r++) {
		bool fits = r->flags == RULE_FOR_ROOT;

		for (size_t i = 0; i < job.nrules; i++)
			fits |= opens(&job.rules[i], r);
		assert(fits);
	}
	return 0;
}
