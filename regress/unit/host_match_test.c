/*
 * The host matcher against a naive reference, on random rules. The reference
 * tries every rule in turn, with fnmatch(3) for labels and a loop over bits.
 */
#include <fnmatch.h>

#include "common/policy/fence.h"
#include "regress/unit/unit.h"

#define PICK(array) (array)[roll(nitems(array))]
#define ROUNDS	    400

static const char *const labels[] = { "a", "b", "ab", "aba", "a_b",
	/* The rest are for patterns only. */
	"*", "a*", "*a", "a*a", "*b*", "a_*" };
#define LITERAL_LABELS 5

static void
random_entry(char *text, bool wild)
{
	static const char *const ports[] = { ":443", ":80", ":79-80", ":80-443",
		":444-500", ":*", "" };
	unsigned prefix = wild ? 29 + roll(4) : 32;
	unsigned last = roll(8) >> (32 - prefix) << (32 - prefix);
	size_t port = roll(wild ? nitems(ports) : 2),
	       form = roll(wild ? 13 : 12);
	bool has_port = ports[port][0] != '\0';

	if (has_port ? roll(4) == 0 : roll(2))
		text = stpcpy(text, has_port ? "udp://" : "tcp://");
	if (form == 12) {
		text = stpcpy(text, "*");
	} else if (form < 2) {
		text += sprintf(text, "192.0.2.%u/%u", last, prefix);
	} else if (form < 3) {
		text += sprintf(text, "[2001:db8::%u/%u]", last, 96 + prefix);
	} else {
		for (size_t n = roll(3); n > 0; n--)
			text += sprintf(text, "%s.",
			    labels[roll(
				wild ? nitems(labels) : LITERAL_LABELS)]);
		text = stpcpy(text, roll(4) ? "x.test" : "y.test");
	}
	stpcpy(text, ports[port]);
}

static struct rule
parsed(const char *entry)
{
	char cause[CAUSE_MAX];
	struct rule rule;

	if (!fence_host_parse(&rule, entry, cause))
		fail_msg("%s: %s", entry, cause);
	return rule;
}

static struct rule
random_rule(bool wild)
{
	char entry[ENTRY_MAX];

	random_entry(entry, wild);
	return parsed(entry);
}

static bool
naive_name_matches(const struct name *pattern, const struct name *name)
{
	char glob[NAME_TEXT_MAX], text[NAME_TEXT_MAX];
	unsigned labels_wanted = name_labels(pattern);
	struct name rest = *name;

	name_to_text(pattern, glob);
	while (
	    strncmp(glob, "**", 2) == 0 && name_labels(&rest) > labels_wanted)
		name_tail(&rest, 1, &rest);
	/* With as many dots on both sides, no '*' can match one. */
	return name_labels(&rest) == labels_wanted &&
	    fnmatch(glob, name_to_text(&rest, text), 0) == 0;
}

/* `request` is one name or address, with a protocol and a port. */
static bool
naive_matches(const struct rule *rule, const struct rule *request)
{
	if ((rule->protocol != 0 && rule->protocol != request->protocol) ||
	    (rule->port != 0 &&
		(request->port < rule->port ||
		    request->port > rule->port + rule->port_span)) ||
	    rule->address.family != request->address.family)
		return false;
	if (rule->kind != RULE_ADDRESS)
		return naive_name_matches(&rule->name, &request->name);
	for (unsigned i = 0; i < rule->prefix; i++) {
		if ((rule->address.bytes[i / 8] ^
			request->address.bytes[i / 8]) &
		    0x80 >> i % 8)
			return false;
	}
	return true;
}

static const struct fence_rule *
naive_winner(const struct fence *f, const struct rule *request)
{
	const struct fence_rule *best = NULL;

	for (size_t i = 0; i < f->nrules; i++) {
		const struct fence_rule *r = &f->rules[i];
		struct rule rule = *r->host;

		/* "host *" also stands for the network of all addresses. */
		if (name_labels(&rule.name) == 1 &&
		    request->kind == RULE_ADDRESS) {
			rule.kind = RULE_ADDRESS;
			rule.address.family = request->address.family;
		}
		if (naive_matches(&rule, request) &&
		    (best == NULL || r->effect > best->effect))
			best = r;
	}
	return best;
}

static void
fail_on_mistake(void *arg, const struct location *place, const char *cause)
{
	fail_msg("%s: %s", place->entry, cause);
}

static struct fence *
random_policy(void)
{
	char text[4096], entry[ENTRY_MAX], *end = stpcpy(text, "[network]");

	for (size_t n = 1 + roll(30); n > 0; n--) {
		random_entry(entry, true);
		end += sprintf(end, "\n%s host %s", PICK(effect_names), entry);
	}
	return fence_parse(&(struct fence_source){ "t.fence", text, end - text,
	    "/", NULL, fail_on_mistake, NULL });
}

static void
a_policy_picks_the_same_rule(void **state)
{
	unsigned seen[EFFECTS] = { 0 };
	char cause[CAUSE_MAX];

	for (int round = 0; round < ROUNDS; round++) {
		struct fence *f = random_policy();

		for (int i = 0; i < 50; i++) {
			struct rule request = random_rule(false);
			const struct fence_rule *best = naive_winner(f,
			    &request);

			assert_ptr_equal(fence_decide_host(f, &request).rule,
			    best);
			if (best == NULL)
				continue;
			assert_null(fence_rule_unreachable(f, best, cause));
			seen[best->effect]++;
		}
		fence_free(f);
	}
	for (size_t i = 0; i < EFFECTS; i++)
		assert_true(seen[i] > ROUNDS);
}

static bool
is_candidate(const struct rule *outer, const struct rule *inner)
{
	struct host_index *index = host_index_new(1);
	struct host_search search = { .index = index, .host = inner };
	bool found;

	host_index_add(index, outer, 0);
	found = host_search_next(&search) != NULL;
	host_index_free(index);
	return found;
}

static void
a_covering_rule_matches_all_that_the_other_does(void **state)
{
	unsigned compared = 0;

	for (int round = 0; round < 25 * ROUNDS; round++) {
		struct rule outer = random_rule(true),
			    inner = random_rule(true);

		assert_true(rule_covers(&inner, &inner));
		if (!rule_covers(&outer, &inner))
			continue;
		assert_true(is_candidate(&outer, &inner));
		for (int i = 0; i < 100; i++) {
			struct rule request = random_rule(false);

			if (!naive_matches(&inner, &request))
				continue;
			assert_true(naive_matches(&outer, &request));
			compared++;
		}
	}
	assert_true(compared > ROUNDS);
}

static void
covering_goes_one_way(void **state)
{
	static const char *const pairs[][2] = {
		{ "*.x.test", "a*.x.test" },
		{ "*.x.test", "*.a.x.test" },
		{ "a_*.x.test", "a_b*.x.test" },
		{ "a.test", "tcp://a.test" },
		{ "tcp://a.test", "a.test:22" },
		{ "192.0.2.0/24", "192.0.2.0/25" },
		{ "*", "_sip._tcp.x.test" },
	};
	struct rule outer, inner;

	for (size_t i = 0; i < nitems(pairs); i++) {
		outer = parsed(pairs[i][0]);
		inner = parsed(pairs[i][1]);
		assert_true(rule_covers(&outer, &inner));
		assert_false(rule_covers(&inner, &outer));
	}
	outer = parsed("*");
	inner = parsed("192.0.2.7");
	assert_false(rule_covers(&outer, &inner));
	outer = inner = parsed("_sip._tcp.x.test");
	inner.kind = RULE_NAME;
	assert_false(rule_covers(&outer, &inner));
}

static void
similar_rules_are_no_candidates(void **state)
{
	static const char *const forms[][2] = { { "h", ".x.test" },
		{ "*.h", ".x.test" }, { "h", "-*.x.test" }, { "*-", ".x.test" },
		{ "h", ".*.x.test" } };
	static struct rule rules[RULES_MAX];
	struct host_index *index = host_index_new(RULES_MAX);
	char entry[ENTRY_MAX];

	for (size_t i = 0; i < RULES_MAX; i++) {
		const char *const *form = forms[i % nitems(forms)];

		snprintf(entry, sizeof(entry), "%s%zu%s", form[0], i, form[1]);
		rules[i] = parsed(entry);
		host_index_add(index, &rules[i], i);
	}
	for (size_t i = 0; i < RULES_MAX; i++) {
		struct host_search search = { .index = index,
			.host = &rules[i] };
		unsigned count = 0;

		while (host_search_next(&search) != NULL)
			count++;
		assert_in_range(count, 1, 4);
	}
	host_index_free(index);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_policy_picks_the_same_rule),
		cmocka_unit_test(
		    a_covering_rule_matches_all_that_the_other_does),
		cmocka_unit_test(covering_goes_one_way),
		cmocka_unit_test(similar_rules_are_no_candidates),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
