#include "common/binding.h"
#include "regress/unit/unit.h"

static struct binding_key
key_for(const char *text, uint32_t host, uint16_t port)
{
	struct name name = named(text);
	struct binding_key key = binding_key_for(&name);

	key.address = address_from_bytes(AF_INET, &host);
	key.port = port;
	return key;
}

static void
it_holds_for_its_own_key_until_its_time(void **state)
{
	struct bindings *b = xcalloc(1, sizeof(*b));
	struct binding_key key = key_for("a.test", 1, 443);
	struct binding_key others[] = { key_for("b.test", 1, 443),
		key_for("a.test", 2, 443), key_for("a.test", 1, 80) };

	assert_true(binding_add(b, &key, 10, 100));
	assert_true(binding_add(b, &key, 20, 50));
	assert_true(binding_is_live(b, &key, 99));
	assert_false(binding_is_live(b, &key, 100));
	for (size_t i = 0; i < nitems(others); i++)
		assert_false(binding_is_live(b, &others[i], 20));
	free(b);
}

static void
a_full_table_gives_up_only_what_has_expired(void **state)
{
	struct bindings *b = xcalloc(1, sizeof(*b));
	struct binding_key key, late = key_for("late.test", 1, 443);

	for (uint32_t i = 0; i < BINDINGS_MAX; i++) {
		key = key_for("a.test", i, 443);
		assert_true(binding_add(b, &key, 0, i % 3 == 0 ? 10 : 100));
	}
	assert_false(binding_add(b, &late, 5, 100));
	assert_true(binding_add(b, &late, 10, 100));
	assert_true(binding_is_live(b, &late, 10));
	for (uint32_t i = 0; i < BINDINGS_MAX; i++) {
		key = key_for("a.test", i, 443);
		assert_int_equal(binding_is_live(b, &key, 10), i % 3 != 0);
	}
	free(b);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_holds_for_its_own_key_until_its_time),
		cmocka_unit_test(a_full_table_gives_up_only_what_has_expired),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
