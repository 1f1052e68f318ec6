#include "dnsd/resolver/received.h"
#include "regress/unit/unit.h"

static const struct plan_hosts hosts;

/* Returns an answer with one IPv4 address, behind `alias` unless it is NULL. */
static const struct msg_answer *
answer_of(const char *alias, uint32_t address)
{
	static struct msg_answer answer;

	answer = (struct msg_answer){ .family = AF_INET, .naddresses = 1 };
	memcpy(answer.addresses[0], &address, sizeof(address));
	if (alias != NULL)
		answer.aliases[answer.naliases++] = named(alias);
	return &answer;
}

static void
each_record_must_have_been_received(void **state)
{
	struct name www = named("www.test"), cdn = named("cdn.test");

	received_add(&www, answer_of("cdn.test", 1), 0);
	assert_true(received_has(&www, answer_of("cdn.test", 1), &hosts, 0));
	assert_true(received_has(&cdn, answer_of(NULL, 1), &hosts, 0));
	assert_false(received_has(&www, answer_of(NULL, 1), &hosts, 0));
	assert_false(received_has(&www, answer_of("other.test", 1), &hosts, 0));
	assert_false(received_has(&www, answer_of("cdn.test", 2), &hosts, 0));

	/* A cached CNAME may come with its target's new address. */
	received_add(&cdn, answer_of(NULL, 2), 0);
	assert_true(received_has(&www, answer_of("cdn.test", 2), &hosts, 0));
	assert_false(received_has(&cdn, answer_of(NULL, 2), &hosts,
	    RESOLVED_TTL_MAX_MS));
}

static void
the_oldest_record_is_forgotten(void **state)
{
	struct name name = named("many.test");

	for (uint32_t i = 0; i < RECEIVED_MAX; i++)
		received_add(&name, answer_of(NULL, i), 0);
	received_add(&name, answer_of(NULL, 0), 0);
	received_add(&name, answer_of(NULL, RECEIVED_MAX), 0);
	assert_true(received_has(&name, answer_of(NULL, 0), &hosts, 0));
	assert_false(received_has(&name, answer_of(NULL, 1), &hosts, 0));
	assert_true(received_has(&name, answer_of(NULL, 2), &hosts, 0));
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_record_must_have_been_received),
		cmocka_unit_test(the_oldest_record_is_forgotten),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
