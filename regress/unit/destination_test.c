#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/policy/destination.h"

#include <cmocka.h>

#define L20 "abcdefghijklmnopqrst"
#define L61 L20 L20 L20 "u"
#define L63 L61 "vw"

/*
 * Each case has an entry, and either its canonical text or part of its error
 * message.
 */
struct example {
	const char *entry;
	const char *wanted;
};

static const struct example good[] = {
	{ "Example.COM.", "example.com:443" },
	{ "example.com.:8443", "example.com:8443" },
	{ "TCP://example.com", "example.com:443" },
	{ "udp://example.com:123", "udp://example.com:123" },
	{ "https://example.com/", "example.com:443" },
	{ "http://example.com", "example.com:80" },
	{ "https://192.0.2.7:8443/", "192.0.2.7:8443" },
	{ "example.com/", "example.com:443" },
	{ "1st.example.com/", "1st.example.com:443" },
	{ "db:65535", "db:65535" },
	{ "_acme.a_b.example.com", "_acme.a_b.example.com:443" },
	{ "192.0.2.7", "192.0.2.7:443" },
	{ "192.0.2.7/32:22", "192.0.2.7:22" },
	{ "udp://192.0.2.0/24:53", "udp://192.0.2.0/24:53" },
	{ "0.0.0.0/0", "0.0.0.0/0:443" },
	{ "[2001:DB8:0::7]:22", "[2001:db8::7]:22" },
	{ "2001:db8::7", "[2001:db8::7]:443" },
	{ "[2001:db8::]/32:22", "[2001:db8::/32]:22" },
	{ "[2001:db8::/32]:22", "[2001:db8::/32]:22" },
	{ "2001:db8::/32:22", "[2001:db8::/32]:22" },
	{ "[::ffff:192.0.2.0/120]", "192.0.2.0/24:443" },
	{ "example.com:80-90", "example.com:80-90" },
	{ "example.com:443-443", "example.com:443" },
	{ "example.com:1-65535", "example.com:*" },
	{ "https://example.com:443-444/", "example.com:443-444" },
	{ "udp://192.0.2.0/24:*", "udp://192.0.2.0/24:*" },
	{ "[2001:db8::/64]:2-65535", "[2001:db8::/64]:2-65535" },
	{ "*:6443", "**:6443" },
	{ "*.*.example.com", "*.*.example.com:443" },
	{ "a.*.example.com", "a.*.example.com:443" },
	{ "prod-*.example.com", "prod-*.example.com:443" },
	{ "**.example.com.", "**.example.com:443" },
	{ "_http._tcp.example.com:443", "_http._tcp.example.com" },
	{ L63 "." L63 "." L63 "." L61, L63 "." L63 "." L63 "." L61 ":443" },
};

static const struct example bad[] = {
	{ "example.com:", "empty port" },
	{ "example.com:0", "bad port" },
	{ "example.com:65536", "bad port" },
	{ "example.com:4294967739", "bad port" },
	{ "example.com:+443", "bad port" },
	{ "example.com::443", "bad port" },
	{ "example.com:80-", "bad port" },
	{ "example.com:-80", "bad port" },
	{ "example.com:0-80", "bad port" },
	{ "example.com:80-65536", "bad port" },
	{ "example.com:80-90-100", "bad port" },
	{ "example.com:*-90", "bad port" },
	{ "example.com:8*", "bad port" },
	{ "example.com:90-80", "backwards; write 80-90" },
	{ "*:*", "too broad" },
	{ "*:80-90", "too broad" },
	{ "https://*", "too broad" },
	{ "udp://example.com", "no port" },
	{ "ftp://example.com", "unknown scheme" },
	{ "https://example.com/a", "write https://example.com" },
	{ "https://192.0.2.0/24", "path" },
	{ "example.com/24", "path" },
	{ "https://example.com?a", "path" },
	{ "https://a.example@b.example", "user or password" },
	{ "https://", "no host" },
	{ "192.0.2.7/24:22", "write 192.0.2.0/24:22" },
	{ "[2001:db8::7/64]", "write [2001:db8::/64]:443" },
	{ "192.0.2.0/33", "prefix" },
	{ "192.0.2.0/", "prefix" },
	{ "2001:db8::7:22", "write [2001:db8::7]:22" },
	{ "[2001:db8::7", "brackets" },
	{ "[2001:db8::7]22", "brackets" },
	{ "[example.com]", "IPv6" },
	{ "192.0.2.256", "neither" },
	{ "192.0.2.07", "neither" },
	{ "192.0.2.*", "too broad" },
	{ "0xc0000207:22", "neither" },
	{ "443", "neither" },
	{ "example", "write example:443" },
	{ ".example.com", "write **.example.com" },
	{ "example..com", "not a name" },
	{ "example.com..", "not a name" },
	{ "-a.example.com", "'-'" },
	{ "a$.example.com", "'$'" },
	{ "\xc3\xa9.example.com", "not ASCII" },
	{ "*", "too broad" },
	{ "*.com", "too broad" },
	{ "*.com.", "too broad" },
	{ "*example.com", "too broad" },
	{ "a.**.example.com", "first label" },
	{ "**a.example.com", "first label" },
	{ L63 "x.example.com", "not a name" },
	{ L63 "." L63 "." L63 "." L61 "x", "not a name" },
	{ L63 L63 L63 L63 L63 L63, "too long" },
};

static void
good_entries_are_normalised(void **state)
{
	char cause[CAUSE_MAX], text[NAME_TEXT_MAX];
	struct rule rule;

	for (const struct example *e = good; e < &good[nitems(good)]; e++) {
		if (!destination_parse(&rule, e->entry, DIALECT_PICKET, cause))
			fail_msg("%s: %s", e->entry, cause);
		assert_string_equal(destination_entry(&rule, text), e->wanted);
	}
}

static void
bad_entries_name_their_cause(void **state)
{
	char cause[CAUSE_MAX];
	struct rule rule;

	for (const struct example *e = bad; e < &bad[nitems(bad)]; e++) {
		if (destination_parse(&rule, e->entry, DIALECT_PICKET, cause))
			fail_msg("%s passed", e->entry);
		if (strstr(cause, e->wanted) == NULL)
			fail_msg("%s: %s", e->entry, cause);
	}
}

static void
only_a_leading_star_label_gains_depth(void **state)
{
	static const struct example examples[] = {
		{ "*.example.com", "**.example.com" },
		{ "**.example.com", "**.example.com" },
		{ "*-a.example.com", "*-a.example.com" },
		{ "a.*.example.com", "a.*.example.com" },
	};
	char cause[CAUSE_MAX], text[NAME_TEXT_MAX];
	struct rule rule;

	for (size_t i = 0; i < nitems(examples); i++) {
		assert_true(destination_parse(&rule, examples[i].entry,
		    DIALECT_ANY_DEPTH, cause));
		assert_string_equal(destination_host(&rule, text),
		    examples[i].wanted);
	}
}

/* A rule is written back as text that gives the same rule, in either form. */
static void
check_round_trip(const struct rule *rule)
{
	char cause[CAUSE_MAX], text[NAME_TEXT_MAX], port[PORTS_TEXT_MAX];
	const char *words[4] = { "hostname", text, destination_protocol(rule),
		port };
	struct rule again;

	destination_entry(rule, text);
	if (!destination_parse(&again, text, DIALECT_PICKET, cause))
		fail_msg("%s: %s", text, cause);
	assert_memory_equal(rule, &again, sizeof(again));
	/* render-plan prints it as JSON without escaping. */
	assert_int_equal(strlen(text),
	    strspn(text, L20 "uvwxyz0123456789-_.*:/[]"));
	if (rule->kind == RULE_SERVICE)
		return;
	destination_host(rule, text);
	words[3] = destination_ports(rule, port);
	if (rule->kind == RULE_ADDRESS)
		words[0] = strchr(text, '/') == NULL ? "ip" : "cidr";
	assert_true(
	    destination_parse_long(&again, words, DIALECT_PICKET, cause));
	assert_memory_equal(rule, &again, sizeof(again));
}

static void
random_entries_round_trip_or_are_refused(void **state)
{
	static const char *const pieces[] = { "a", "Ex", "com", ".", ".", ".",
		"*", "**", "-", "_s._tcp.", ":", "::", "443", "0", "24", "/",
		"[", "]", "udp://", "https://", "192.0.2.0",
		"2001:db8::", "::ffff:", ".example.com", "\"", "\\", "\xff",
		"@" };
	unsigned short seed[3] = { 1, 2, 3 };
	unsigned kinds[RULE_ADDRESS + 1] = { 0 };

	for (int round = 0; round < 200000; round++) {
		char entry[512] = "", cause[CAUSE_MAX] = "", *end = entry;
		struct rule rule;

		for (long n = nrand48(seed) % 7; n >= 0; n--)
			end = stpcpy(end,
			    pieces[nrand48(seed) % nitems(pieces)]);
		if (destination_parse(&rule, entry, round % 2, cause)) {
			kinds[rule.kind]++;
			check_round_trip(&rule);
		} else {
			assert_string_not_equal(cause, "");
		}
	}
	for (size_t i = 0; i < nitems(kinds); i++)
		assert_true(kinds[i] > 100);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(good_entries_are_normalised),
		cmocka_unit_test(bad_entries_name_their_cause),
		cmocka_unit_test(only_a_leading_star_label_gains_depth),
		cmocka_unit_test(random_entries_round_trip_or_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
