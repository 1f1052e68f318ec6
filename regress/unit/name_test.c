#include "common/address.h"
#include "regress/unit/unit.h"

#define L63 "abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghijk"

static void
labels_keep_their_limits(void **state)
{
	static const char wire[] = "\10A.b\0#[ x\7Example\3com";
	struct cursor c = cursor_over(wire, sizeof(wire));
	struct name name, head, suffix = named("example.com");
	char text[NAME_TEXT_MAX];

	assert_true(name_read(&c, &name));
	assert_int_equal(name_labels(&name), 3);
	assert_false(name_is_plain(&name));
	assert_string_equal(name_to_text(&name, text),
	    "a\\046b\\000\\035\\091\\032x.example.com");
	assert_true(name_head(&name, &suffix, &head));
	assert_true(name_valid(&head));

	name = named("badexample.com");
	assert_false(name_head(&name, &suffix, &head));
	assert_false(name_head(&suffix, &suffix, &head));
}

static void
lengths_are_limited(void **state)
{
	struct name name;

	assert_true(name_from_text(&name, L63 "." L63 "." L63 ".a"));
	assert_false(name_from_text(&name, L63 "." L63 "." L63 "." L63));
	assert_false(name_from_text(&name, L63 "x.com"));
	assert_false(name_from_text(&name, "a..com"));
	assert_false(name_from_text(&name, ""));
}

static void
only_the_canonical_form_is_valid(void **state)
{
	struct name name = named("a.com");

	assert_true(name_valid(&name));
	name.wire[1] = 'A';
	assert_false(name_valid(&name));
	name = named("a.com");
	name.wire[200] = 1;
	assert_false(name_valid(&name));
	name = named("a.com");
	name.len++;
	assert_false(name_valid(&name));
	assert_false(name_valid(&(struct name){ 0 }));
}

static bool
grantable(const char *text)
{
	struct address address;

	assert_true(address_from_text(&address, text));
	return address_is_grantable(&address);
}

static void
special_addresses_are_never_granted(void **state)
{
	static const char *const closed[] = { "0.0.0.0", "0.1.2.3",
		"169.254.169.254", "168.63.129.16", "100.100.100.200",
		"224.0.0.251", "255.255.255.255", "::", "fe80::1", "febf::1",
		"ff02::1", "fd00:ec2::254", "::ffff:169.254.169.254",
		"::169.254.169.254", "64:ff9b::169.254.169.254" };
	static const char *const open[] = { "10.0.0.1", "192.168.1.1",
		"168.63.129.17", "169.253.255.255", "127.0.0.1", "::1",
		"fd00::1", "2001:db8::1", "64:ff9b::192.0.2.1" };

	for (size_t i = 0; i < nitems(closed); i++)
		assert_false(grantable(closed[i]));
	for (size_t i = 0; i < nitems(open); i++)
		assert_true(grantable(open[i]));
}

static void
logged_text_stays_text(void **state)
{
	char out[64];

	log_escape(out, sizeof(out), "a\n::x::\033[1m###[y]\xff");
	assert_string_equal(out, "a\\x0a::x::\\x1b[1m###\\x5by]\\xff");
	log_escape(out, 6, "ab\ncd");
	assert_string_equal(out, "ab");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(labels_keep_their_limits),
		cmocka_unit_test(lengths_are_limited),
		cmocka_unit_test(only_the_canonical_form_is_valid),
		cmocka_unit_test(special_addresses_are_never_granted),
		cmocka_unit_test(logged_text_stays_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
