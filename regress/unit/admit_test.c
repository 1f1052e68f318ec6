/* Wildcard budgets, CNAME aliases, and which rules a name matches. */
#include <arpa/nameser.h>
#include <regex.h>

#include "common/policy/admit.h"
#include "regress/unit/unit.h"

static struct plan plan;
static struct admit_state budgets_spent;

static void
add_rule(const char *text, uint16_t port)
{
	plan.rules[plan.nrules++] = (struct rule){ .port = port,
		.protocol = IPPROTO_TCP,
		.kind = strchr(text, '*') != NULL ? RULE_PATTERN : RULE_NAME,
		.name = named(text) };
}

/* Nothing frees a struct admit, so keep each where LeakSanitizer finds it. */
static struct admit *
restart(void)
{
	static struct admit *volatile made[8];
	static size_t count;

	return made[count++] = admit_new(&plan, &budgets_spent);
}

static struct admit *
start(uint16_t budget)
{
	plan.nrules = 0;
	plan.budgets[BUDGET_USER] = budget;
	add_rule("one.test", 443);
	add_rule("two.test", 22);
	add_rule("*.wild.test", 443);
	budgets_spent.count = budgets_spent.spent[BUDGET_USER] = 0;
	return restart();
}

static enum verdict
ask(struct admit *a, const char *name, uint16_t type, uint64_t now)
{
	return admit_question(a, &(struct question){ named(name), type }, now,
	    NULL);
}

static bool
alias(struct admit *a, const char *from, const char *to, uint64_t expires)
{
	struct name asked = named(from), target = named(to);

	return admit_alias(a, &asked, &target, 0, expires);
}

static void
a_budget_counts_names_and_outlives_a_restart(void **state)
{
	struct admit *a = start(2);

	assert_int_equal(ask(a, "x.wild.test", TYPE_HTTPS, 0), VERDICT_ALLOWED);
	assert_int_equal(ask(a, "y.wild.test", ns_t_any, 0), VERDICT_TYPE);
	assert_int_equal(ask(a, "a.wild.test", ns_t_a, 0), VERDICT_ALLOWED);
	assert_int_equal(ask(a, "a.wild.test", ns_t_aaaa, 0), VERDICT_ALLOWED);
	assert_int_equal(ask(a, "_http._tcp.b.wild.test", ns_t_srv, 0),
	    VERDICT_ALLOWED);

	a = restart();
	assert_int_equal(ask(a, "c.wild.test", ns_t_a, 0), VERDICT_BUDGET);
	assert_int_equal(ask(a, "b.wild.test", ns_t_a, 0), VERDICT_ALLOWED);
	assert_int_equal(ask(a, "one.test", ns_t_a, 0), VERDICT_ALLOWED);
	assert_int_equal(ask(a, "wild.test", ns_t_a, 0), VERDICT_POLICY);
}

static void
an_alias_has_the_ports_and_the_expiry_of_its_chain(void **state)
{
	struct question q = { named("edge.cdn.test"), ns_t_a };
	struct admit *a = start(8);
	struct admission got;

	assert_true(alias(a, "one.test", "edge.cdn.test", 100));
	assert_false(alias(a, "one.test", "edge.cdn.test", 100));
	assert_true(alias(a, "two.test", "edge.cdn.test", 50));
	assert_int_equal(admit_question(a, &q, 49, &got), VERDICT_ALLOWED);
	assert_int_equal(got.rules.bits[0], 3);
	assert_int_equal(got.expires, 50);
	assert_int_equal(admit_question(a, &q, 50, &got), VERDICT_ALLOWED);
	assert_int_equal(got.rules.bits[0], 1);
	assert_int_equal(admit_question(a, &q, 100, &got), VERDICT_POLICY);
	assert_int_equal(got.rules.bits[0], 0);

	/* A loop extends no expiry, and an unlisted name gets no alias. */
	alias(a, "edge.cdn.test", "next.cdn.test", 5000);
	alias(a, "next.cdn.test", "edge.cdn.test", 5000);
	alias(a, "unlisted.test", "far.cdn.test", 5000);
	assert_int_equal(ask(a, "next.cdn.test", ns_t_a, 99), VERDICT_ALLOWED);
	assert_int_equal(ask(a, "next.cdn.test", ns_t_a, 100), VERDICT_POLICY);
	assert_int_equal(ask(a, "edge.cdn.test", ns_t_a, 100), VERDICT_POLICY);
	assert_int_equal(ask(a, "far.cdn.test", ns_t_a, 0), VERDICT_POLICY);
}

static void
the_oldest_alias_makes_room(void **state)
{
	struct admit *a = start(8);
	char name[32];

	for (int i = 0; i <= ALIASES_MAX; i++) {
		snprintf(name, sizeof(name), "n%d.cdn.test", i);
		alias(a, "one.test", name, 100);
	}
	assert_int_equal(ask(a, "n0.cdn.test", ns_t_a, 0), VERDICT_POLICY);
	assert_int_equal(ask(a, "n1.cdn.test", ns_t_a, 0), VERDICT_ALLOWED);
}

static void
random_name(char *text, size_t size, bool wild)
{
	static const char *const labels[] = { "a", "b", "ab", "aba", "*", "a*",
		"*a", "a*a", "*b*" };
	size_t used = snprintf(text, size, "%s",
	    wild && roll(4) == 0 ? "**." : "");

	for (size_t i = roll(4); i > 0; i--)
		used += snprintf(&text[used], size - used, "%s.",
		    labels[roll(wild ? nitems(labels) : 4)]);
	snprintf(&text[used], size - used, "%s.test", labels[roll(2)]);
}

static void
compile(regex_t *regex, const char *pattern)
{
	char text[256] = "^";
	size_t used = 1;

	for (const char *p = pattern; *p != '\0'; p++) {
		const char literal[] = { '[', *p, ']', '\0' };
		const char *piece = *p == '*' ? "[^.]*" : literal;

		if (strncmp(p, "**", 2) == 0) {
			piece = ".+";
			p++;
		}
		used += snprintf(&text[used], sizeof(text) - used, "%s", piece);
	}
	snprintf(&text[used], sizeof(text) - used, "$");
	assert_int_equal(regcomp(regex, text, REG_EXTENDED | REG_NOSUB), 0);
}

static void
the_index_agrees_with_regular_expressions(void **state)
{
	regex_t regexes[100];
	struct matcher *m;
	size_t hits = 0;
	char text[64];

	for (plan.nrules = 0; plan.nrules < nitems(regexes);) {
		random_name(text, sizeof(text), true);
		compile(&regexes[plan.nrules], text);
		add_rule(text, 443);
	}
	m = admit_matcher(restart());
	for (int round = 0; round < 2000; round++) {
		struct ruleset got = { 0 }, wanted = { 0 };
		struct name name;

		random_name(text, sizeof(text), false);
		name = named(text);
		matcher_find(m, &name, &got);
		for (size_t i = 0; i < nitems(regexes); i++) {
			if (regexec(&regexes[i], text, 0, NULL, 0) == 0) {
				ruleset_add(&wanted, i);
				hits++;
			}
		}
		assert_memory_equal(&got, &wanted, sizeof(got));
	}
	assert_true(hits > 2000);
	for (size_t i = 0; i < nitems(regexes); i++)
		regfree(&regexes[i]);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_budget_counts_names_and_outlives_a_restart),
		cmocka_unit_test(
		    an_alias_has_the_ports_and_the_expiry_of_its_chain),
		cmocka_unit_test(the_oldest_alias_makes_room),
		cmocka_unit_test(the_index_agrees_with_regular_expressions),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
