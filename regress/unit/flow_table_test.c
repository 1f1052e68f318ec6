#include <event2/event.h>

#include "common/role.h"
#include "flowd/flow_table.h"
#include "flowd/report.h"
#include "flowd/verdicts.h"
#include "regress/unit/unit.h"

/* More connections than the table has room for. */
#define FLOOD 140000

static size_t overloads;

/* These replace flowd/report.c and flowd/verdicts.c. */

void
report_overload(void)
{
	overloads++;
}

void
verdicts_add_packet(const struct segment *s, enum queue_action action,
    enum flow_mark marks)
{
}

void
verdicts_add_marks(const struct five_tuple *tuple, enum flow_mark marks)
{
}

void
verdicts_flush(void)
{
}

static struct five_tuple
tuple_of(uint32_t n)
{
	return (struct five_tuple){ .source_port = n, .port = n >> 16 };
}

static struct flow *
add(uint32_t n, enum lru lru)
{
	struct five_tuple tuple = tuple_of(n);
	struct flow *f = flow_create(&tuple, 0);

	flow_touch(f, lru);
	return f;
}

static bool
has(uint32_t n)
{
	struct five_tuple tuple = tuple_of(n);

	return flow_find(&tuple) != NULL;
}

static void
dead_connections_go_first(void **state)
{
	for (enum lru dead = 0; dead < LRU_SYN; dead++) {
		flow_discard_all();
		add(0, LRU_SYN);
		add(1, LRU_SILENT);
		add(2, LRU_HEAD);
		for (uint32_t n = 3; n < FLOOD; n++)
			add(n, dead);
		assert_true(has(0) && has(1) && has(2) && has(FLOOD - 1));
		assert_false(has(3));
	}
	assert_int_equal(overloads, 0);
}

static void
abandoned_connections_make_room_for_new_ones(void **state)
{
	flow_discard_all();
	add(0, LRU_HELD);
	for (uint32_t n = 1; n < FLOOD; n++)
		add(n, n < FLOOD - 50 ? LRU_HEAD : LRU_SILENT);
	for (uint32_t n = FLOOD - 50; n < FLOOD; n++)
		assert_true(has(n));
	assert_true(has(0));
	assert_false(has(1));
	assert_true(overloads > 0);
}

static void
heads_have_a_limit_in_all(void **state)
{
	static const uint8_t bytes[HEAD_MAX];

	flow_discard_all();
	add(0, LRU_SILENT);
	for (uint32_t n = 1; n <= 20500; n++) {
		struct flow *f = add(n, LRU_SILENT);

		/* Two small pieces reserve the whole room, without using it. */
		flow_append(f, cursor_over(bytes, HEAD_MAX / 4));
		flow_append(f, cursor_over(bytes, 1));
	}
	assert_true(has(0) && has(21) && has(20500));
	assert_false(has(20));
	flow_discard_all();
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(dead_connections_go_first),
		cmocka_unit_test(abandoned_connections_make_room_for_new_ones),
		cmocka_unit_test(heads_have_a_limit_in_all),
	};

	self.base = event_base_new();
	flow_table_init();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
