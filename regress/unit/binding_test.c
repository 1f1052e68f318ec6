/* The table of bindings: expiry, a full table, and a corrupt one. */
#include <sys/mman.h>

#include <fcntl.h>
#include <unistd.h>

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
a_binding_matches_its_own_key_until_it_expires(void **state)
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
a_full_table_reuses_only_expired_entries(void **state)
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

/* The port is not hashed, so entries 3, 2 and 1 form one chain. */
static struct bindings *
one_chain(_Atomic uint32_t **chain)
{
	struct bindings *b = xcalloc(1, sizeof(*b));

	for (uint16_t port = 1; port <= 3; port++) {
		struct binding_key key = key_for("a.test", 1, port);

		assert_true(binding_add(b, &key, 0, 100));
	}
	for (*chain = b->chains; **chain != 3; (*chain)++)
		continue;
	return b;
}

/* Adding a key and looking for a missing one both walk the whole chain. */
static void
assert_corrupt(struct bindings *b)
{
	struct binding_key key = key_for("a.test", 1, 4);

	assert_false(binding_add(b, &key, 0, 100));
	assert_false(binding_is_live(b, &key, 0));
}

static void
an_index_outside_the_table_is_not_followed(void **state)
{
	static const uint32_t bad[] = { 4, BINDINGS_MAX + 1, UINT32_MAX };
	struct binding_key first = key_for("a.test", 1, 1);
	_Atomic uint32_t *chain;
	struct bindings *b = one_chain(&chain);

	for (size_t i = 0; i < nitems(bad); i++) {
		*chain = bad[i];
		assert_corrupt(b);
		*chain = 3;
		b->all[2].next = bad[i];
		assert_corrupt(b);
		b->all[2].next = 1;
		assert_true(binding_is_live(b, &first, 0));
	}
	free(b);
}

static void
a_cycle_ends_the_walk(void **state)
{
	struct binding_key first = key_for("a.test", 1, 1);
	_Atomic uint32_t *chain;
	struct bindings *b = one_chain(&chain);

	for (uint32_t back = 1; back <= 3; back++) {
		b->all[1].next = back;
		assert_corrupt(b);
		assert_true(binding_is_live(b, &first, 0));
	}
	free(b);
}

static void
a_wrong_count_adds_nothing(void **state)
{
	static const uint32_t bad[] = { 0, 2, BINDINGS_MAX + 1, UINT32_MAX };
	struct binding_key key = key_for("a.test", 1, 4);
	_Atomic uint32_t *chain;
	struct bindings *b = one_chain(&chain);

	for (size_t i = 0; i < nitems(bad); i++) {
		b->count = bad[i];
		assert_corrupt(b);
	}
	b->count = 3;
	assert_true(binding_add(b, &key, 0, 100));
	free(b);
}

static void
a_reader_takes_only_a_read_only_descriptor(void **state)
{
	struct binding_key key = key_for("a.test", 1, 443);
	int fd = memfd_create("bindings", MFD_CLOEXEC);
	struct bindings *reader;
	char path[32];

	assert_int_equal(ftruncate(fd, sizeof(struct bindings)), 0);
	assert_null(bindings_map(dup(fd), false));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	reader = bindings_map(open(path, O_RDONLY), false);
	assert_non_null(reader);
	assert_true(binding_add(bindings_map(fd, true), &key, 0, 100));
	assert_true(binding_is_live(reader, &key, 0));
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
		    a_binding_matches_its_own_key_until_it_expires),
		cmocka_unit_test(a_full_table_reuses_only_expired_entries),
		cmocka_unit_test(an_index_outside_the_table_is_not_followed),
		cmocka_unit_test(a_cycle_ends_the_walk),
		cmocka_unit_test(a_wrong_count_adds_nothing),
		cmocka_unit_test(a_reader_takes_only_a_read_only_descriptor),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
