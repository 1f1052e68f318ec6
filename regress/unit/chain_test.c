#include <arpa/nameser.h>

#include "dnsd/resolver/chain.h"
#include "regress/unit/unit.h"

#define ASKED "www.test"

/* `data` is a name for a CNAME, and otherwise an address. */
struct line {
	const char *owner;
	uint16_t type;
	uint32_t ttl;
	const char *data;
};

static uint8_t packet[16384];
static size_t packet_size;
static struct chain chain;
static struct msg_answer answer;

static void
put_name(struct builder *b, const char *text, uint16_t type)
{
	struct name name = named(text);

	builder_copy(b, name.wire, name.len);
	builder_u16(b, type);
	builder_u16(b, ns_c_in);
}

static void
put_line(struct builder *b, const struct line *line)
{
	struct address address;
	struct name target;

	put_name(b, line->owner, line->type);
	builder_u32(b, line->ttl);
	if (address_from_text(&address, line->data)) {
		builder_u16(b, address_len(address.family));
		builder_copy(b, address.bytes, address_len(address.family));
	} else {
		target = named(line->data);
		builder_u16(b, target.len);
		builder_copy(b, target.wire, target.len);
	}
}

static bool
is_sound(const struct line *lines, size_t count)
{
	struct builder b = builder_over(packet, sizeof(packet));
	const uint16_t header[] = { 7, FLAG_QR, 1, count, 0, 0 };

	for (size_t i = 0; i < nitems(header); i++)
		builder_u16(&b, header[i]);
	put_name(&b, ASKED, ns_t_a);
	for (size_t i = 0; i < count; i++)
		put_line(&b, &lines[i]);
	packet_size = b.used;
	assert_true(chain_read(&chain, &answer, packet, packet_size));
	return chain.sound;
}

#define SOUND(...)                               \
	is_sound((struct line[]){ __VA_ARGS__ }, \
	    nitems(((struct line[]){ __VA_ARGS__ })))

static void
any_order_will_do_and_the_shortest_ttl_wins(void **state)
{
	struct name last = named("b.test");

	assert_true(SOUND({ "b.test", ns_t_a, 90, "192.0.2.2" },
	    { "A.test", ns_t_cname, 70, "B.TEST" },
	    { "b.test", ns_t_a, 80, "192.0.2.1" },
	    { ASKED, ns_t_cname, 60, "a.test" },
	    { ASKED, ns_t_cname, 50, "a.test" },
	    { "b.test", ns_t_a, 5, "192.0.2.2" }));
	assert_int_equal(answer.naliases, 2);
	assert_int_equal(name_compare(&answer.aliases[1], &last), 0);
	assert_int_equal(answer.naddresses, 2);
	assert_int_equal(answer.addresses[0][3], 2);
	assert_int_equal(chain.ttl, 5);
	assert_int_equal(chain.alias_ttl, 50);

	assert_true(SOUND({ ASKED, ns_t_a, 0x80000000, "192.0.2.1" }));
	assert_int_equal(chain.ttl, 0);
	assert_true(SOUND({ ASKED, ns_t_cname, 60, "a.test" }));
	assert_int_equal(answer.naddresses, 0);
}

static void
anything_off_the_chain_is_unsound(void **state)
{
	const struct line link = { ASKED, ns_t_cname, 60, "a.test" };
	const struct line end = { "a.test", ns_t_a, 60, "192.0.2.1" };

	assert_true(SOUND(link, end));
	assert_false(SOUND(end));
	assert_false(SOUND(link, end, { ASKED, ns_t_a, 60, "192.0.2.2" }));
	assert_false(
	    SOUND(link, end, { "a.test", ns_t_aaaa, 60, "2001:db8::1" }));
	assert_false(SOUND(link, { "a.test", ns_t_a, 60, "2001:db8::1" }));
	assert_false(SOUND(link, end, { ASKED, ns_t_cname, 60, "b.test" }));
	assert_false(SOUND(link, end, { "x.test", ns_t_cname, 60, "y.test" }));
	assert_false(SOUND(link, { "a.test", ns_t_cname, 60, ASKED }));
	assert_false(SOUND({ ASKED, ns_t_cname, 60, ASKED }));
}

static void
limits_are_exact(void **state)
{
	static struct line lines[ADDRESSES_MAX + 1];
	static char texts[ADDRESSES_MAX + 1][24];

	for (size_t i = 0; i < nitems(lines); i++) {
		snprintf(texts[i], sizeof(texts[i]), "198.18.%zu.%zu", i / 256,
		    i % 256);
		lines[i] = (struct line){ ASKED, ns_t_a, 60, texts[i] };
	}
	assert_true(is_sound(lines, ADDRESSES_MAX));
	assert_false(is_sound(lines, ADDRESSES_MAX + 1));

	for (size_t i = 0; i <= CHAIN_MAX; i++) {
		snprintf(texts[i], sizeof(texts[i]), "n%zu.test", i);
		lines[i] = (struct line){ i == 0 ? ASKED : texts[i - 1],
			ns_t_cname, 60, texts[i] };
	}
	assert_true(is_sound(lines, CHAIN_MAX));
	assert_false(is_sound(lines, CHAIN_MAX + 1));
}

static void
damage_never_makes_up_an_address(void **state)
{
	size_t nsound = 0;

	SOUND({ ASKED, ns_t_cname, 60, "a.test" },
	    { "a.test", ns_t_a, 60, "192.0.2.1" },
	    { "a.test", ns_t_a, 60, "192.0.2.2" });
	for (int round = 0; round < 50000; round++) {
		size_t size = packet_size;
		uint8_t *copy = damaged(packet, &size);

		if (chain_read(&chain, &answer, copy, size) && chain.sound) {
			nsound++;
			for (size_t i = 0; i < answer.naddresses; i++)
				assert_non_null(
				    memmem(copy, size, answer.addresses[i], 4));
			for (size_t i = 0; i < answer.naliases; i++)
				assert_true(name_valid(&answer.aliases[i]));
		}
		free(copy);
	}
	assert_in_range(nsound, 1000, 49000);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_order_will_do_and_the_shortest_ttl_wins),
		cmocka_unit_test(anything_off_the_chain_is_unsound),
		cmocka_unit_test(limits_are_exact),
		cmocka_unit_test(damage_never_makes_up_an_address),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
