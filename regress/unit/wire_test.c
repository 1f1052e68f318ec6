#include <arpa/nameser.h>

#include "dnsd/resolver/chain.h"
#include "dnsd/wire.h"
#include "regress/unit/unit.h"

#define QUESTION      "\3WwW\4test\0\0\1\0\1"
#define OPT	      "\0\0\51\4\320\0\0\0\0\0\0"
#define READ(q, text) query_read(q, text, sizeof(text) - 1)

static const char with_edns[] = "id\1\0\0\1\0\0\0\0\0\1" QUESTION OPT;

static void
a_bad_query_gets_the_right_code(void **state)
{
	struct query q;

	assert_int_equal(READ(&q, with_edns), 0);
	assert_int_equal(q.udp_size, 1232);
	assert_int_equal(READ(&q, "id\1\0\0\1"), QUERY_IGNORE);
	assert_int_equal(READ(&q, "id\201\0\0\1\0\0\0\0\0\0" QUESTION),
	    QUERY_IGNORE);
	assert_int_equal(READ(&q, "id\50\0\0\1\0\0\0\0\0\0" QUESTION),
	    ns_r_notimpl);
	assert_int_equal(READ(&q, "id\1\0\0\2\0\0\0\0\0\0" QUESTION QUESTION),
	    ns_r_formerr);
	assert_int_equal(READ(&q, "id\1\0\0\1\0\0\0\0\0\0" QUESTION "x"),
	    ns_r_formerr);
	assert_int_equal(READ(&q, "id\1\0\0\1\0\0\0\0\0\0\300\14\0\1\0\1"),
	    ns_r_formerr);
	assert_int_equal(READ(&q, "id\1\0\0\1\0\0\0\0\0\0\1a\0\0\1\0\3"),
	    ns_r_refused);
}

static void
a_refusal_has_only_the_question(void **state)
{
	static const char wanted[] = "id\201\205\0\1\0\0\0\0\0\0" QUESTION;
	uint8_t packet[NS_PACKETSZ];
	struct builder b = builder_over(packet, sizeof(packet));
	struct query q;

	READ(&q, with_edns);
	reply_write(&b, &q, &(struct reply){ .rcode = ns_r_refused });
	assert_int_equal(b.used, sizeof(wanted) - 1);
	assert_memory_equal(packet, wanted, b.used);
}

static void
random_answer(struct msg_answer *answer)
{
	char text[80];

	*answer = (struct msg_answer){ .family = AF_INET,
		.naliases = roll(CHAIN_MAX + 1),
		.naddresses = 1 + roll(ADDRESSES_MAX) };
	for (size_t i = 0; i < answer->naliases; i++) {
		snprintf(text, sizeof(text), "%0*zu.test", (int)roll(60), i);
		answer->aliases[i] = named(text);
	}
	for (size_t i = 0; i < answer->naddresses; i++)
		answer->addresses[i][3] = i;
}

/* The resolver's parser checks what dnsd writes. */
static void
a_reply_is_whole_or_marked_truncated(void **state)
{
	static struct msg_answer sent, got;
	static uint8_t packet[8192];
	struct chain chain;
	struct query q;

	READ(&q, with_edns);
	for (int round = 0; round < 2000; round++) {
		struct builder b = builder_over(packet,
		    NS_PACKETSZ + roll(sizeof(packet) - NS_PACKETSZ));
		struct records records;
		bool truncated;

		random_answer(&sent);
		records = records_from_answer(&q.question, &sent);
		reply_write(&b, &q, &(struct reply){ 0, 42, &records });
		assert_false(b.full);
		truncated = packet[2] & FLAG_TC >> 8;
		packet[2] &= ~(FLAG_TC >> 8);
		assert_true(chain_read(&chain, &got, packet, b.used));
		assert_true(chain.sound);
		assert_int_equal(truncated, chain.nrecords < records.count);
		assert_int_equal(chain.ttl, 42);
		assert_memory_equal(got.addresses, sent.addresses,
		    got.naddresses * sizeof(got.addresses[0]));
		assert_memory_equal(got.aliases, sent.aliases,
		    got.naliases * sizeof(got.aliases[0]));
		free(records.bytes);
	}
}

static void
an_error_is_never_longer_than_its_query(void **state)
{
	for (int round = 0; round < 50000; round++) {
		size_t size = sizeof(with_edns) - 1;
		uint8_t *copy = damaged(with_edns, &size), packet[NS_PACKETSZ];
		struct builder b = builder_over(packet, sizeof(packet));
		struct query q;
		int rcode = query_read(&q, copy, size);

		if (rcode == 0)
			assert_true(name_valid(&q.question.name));
		if (rcode > 0)
			reply_write(&b, &q, &(struct reply){ .rcode = rcode });
		assert_true(b.used <= size);
		free(copy);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_bad_query_gets_the_right_code),
		cmocka_unit_test(a_refusal_has_only_the_question),
		cmocka_unit_test(a_reply_is_whole_or_marked_truncated),
		cmocka_unit_test(an_error_is_never_longer_than_its_query),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
