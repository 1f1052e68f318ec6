#include "flowd/parse.h"
#include "proto/flow.h"
#include "regress/unit/unit.h"

#define BYTES(text) text, sizeof(text) - 1
#define GET	    "GET / HTTP/1.1\r\n"

/* A hello for a.test, with a GREASE extension before the name. */
#define HELLO                                                    \
	"\x16\3\1\0\x42\1\0\0\x3e\3\3"                           \
	"0123456789abcdef0123456789abcdef\0\0\2\x13\1\1\0\0\x13" \
	"\x1a\x1a\0\0\0\0\0\x0b\0\x09\0\0\6a.test"

static const struct example {
	enum head_status status;
	const char *name; /* the first, if any */
	const char *bytes;
	size_t size;
} examples[] = {
	{ HEAD_WHOLE, "a.test", BYTES(HELLO) },
	{ HEAD_WHOLE, "a.test", BYTES(GET "Host: a.test\r\n\r\n") },
	{ HEAD_WHOLE, "a.test", BYTES("\r\n" GET "hOST:A.Test.:80\t\r\n\r\n") },
	{ HEAD_WHOLE, "a.test", BYTES("GET HTTP://a.test?x HTTP/1.0\r\n\r\n") },
	{ HEAD_WHOLE, "a.test", BYTES("CONNECT a.test:443 HTTP/1.1\r\n\r\n") },
	{ HEAD_WHOLE, "a.test",
	    BYTES("OPTIONS * HTTP/1.1\r\nX:\xff\r\nHost: a.test\r\n\r\n") },
	{ HEAD_PARTIAL, "a.test", BYTES(GET "Host: a.test\r\nX: y") },
	{ HEAD_PARTIAL, NULL, BYTES(GET "Host: a.te") },

	{ HEAD_BAD, NULL, BYTES(GET "\r") },
	{ HEAD_BAD, NULL, BYTES(GET "Host : a.test\r\n\r\n") },
	{ HEAD_BAD, NULL, BYTES(GET "Host:\r\n a.test\r\n\r\n") },
	{ HEAD_BAD, NULL, BYTES(GET "Host: 192.0.2.1\r\n\r\n") },
	{ HEAD_BAD, NULL, BYTES(GET "Host: [2001:db8::1]\r\n\r\n") },
	{ HEAD_BAD, NULL, BYTES(GET "X: y\nHost: a.test\r\n\r\n") },
	{ HEAD_BAD, NULL, BYTES(GET "X: y\rHost: a.test\r\n\r\n") },
	{ HEAD_BAD, "a.test", BYTES(GET "Host: a.test\r\n .b.test\r\n\r\n") },
	{ HEAD_BAD, "a.test", BYTES(GET "Host: a.test,b.test\r\n\r\n") },
	{ HEAD_BAD, "a.test", BYTES(GET "Host: a.test:80@b.test\r\n\r\n") },
	{ HEAD_BAD, "a.test", BYTES(GET "Host: a.test\0.b.test\r\n\r\n") },
	{ HEAD_BAD, "a.test", BYTES(GET "Host: a.test\r\nHost: a.test\r\n") },
	{ HEAD_BAD, "a.test", BYTES("GET http://a.test@b.test/ HTTP/1.1\r\n") },
	{ HEAD_BAD, "a.test", BYTES("GET http://a.test\\b.test HTTP/1.1\r\n") },
	{ HEAD_BAD, NULL, BYTES("GET ftp://a.test/ HTTP/1.1\r\n") },
	{ HEAD_BAD, NULL, BYTES("GET\t/\tHTTP/1.1\r\n") },
	{ HEAD_BAD, NULL, BYTES("GET /\r") },
	{ HEAD_BAD, NULL, BYTES("FETCH http://a.test/\n") },
	{ HEAD_BAD, NULL, BYTES("\xef\xbb\xbf" GET) },
	{ HEAD_BAD, NULL, BYTES("\r\n\r\n\0\r\nQUIT\n") },
	{ HEAD_BAD, NULL, BYTES("\n" HELLO) },
	{ HEAD_BAD, NULL, BYTES("\x14\3\3\0\1\1" HELLO) },
	{ HEAD_BAD, NULL, BYTES("\x16\3\1\0\0" HELLO) },
	{ HEAD_BAD, NULL, BYTES("\x16\3\1\0\x09\1\0\0\4\3\3") },
	{ HEAD_BAD, NULL, BYTES("\x80\x2e\1") },
	{ HEAD_LONG, NULL, BYTES("\x16\3\1\x40\0\1\1\0\0") },

	{ HEAD_OTHER, NULL, BYTES("SSH-2.0-libhttp_1.0 comment\r\n") },
	{ HEAD_OTHER, NULL, BYTES("\0\0\0\x08\4\xd2\x16\x2f") },
	{ HEAD_OTHER, NULL, BYTES("<?xml version='1.0'?><a b='c://d'>\n") },
	{ HEAD_OTHER, NULL, BYTES("\xc3\x28 \x77\1") },
};

static void
each_example_reads_as_it_should(void **state)
{
	for (size_t i = 0; i < nitems(examples); i++) {
		const struct example *e = &examples[i];
		char text[NAME_TEXT_MAX];
		struct head head;

		if (head_read(cursor_over(e->bytes, e->size), false, &head) !=
			e->status ||
		    (head.nnames > 0) != (e->name != NULL))
			fail_msg("example %zu", i);
		if (e->name != NULL)
			assert_string_equal(name_to_text(&head.names[0], text),
			    e->name);
	}
}

static void
a_head_is_partial_until_its_last_byte(void **state)
{
	for (const struct example *e = examples; e->status == HEAD_WHOLE; e++) {
		struct head head;

		for (size_t len = 1; len < e->size; len++) {
			struct cursor c = cursor_over(e->bytes, len);

			assert_int_equal(head_read(c, false, &head),
			    HEAD_PARTIAL);
			assert_int_not_equal(head_read(c, true, &head),
			    HEAD_WHOLE);
		}
	}
}

static void
no_start_of_a_request_is_another_protocol(void **state)
{
	for (int round = 0; round < 10000; round++) {
		uint8_t bytes[] = "....GET / HTTP/1.1\r\n";
		struct head head;

		for (size_t i = 0; i < 4; i++)
			bytes[i] = roll(4) ? ' ' + roll(0x5f) :
					     0x80 + roll(0x80);
		for (size_t len = 1; len < sizeof(bytes); len++)
			assert_int_not_equal(head_read(cursor_over(bytes, len),
						 false, &head),
			    HEAD_OTHER);
	}
}

static void
a_damaged_head_is_never_whole_early(void **state)
{
	size_t nwhole = 0;

	for (int round = 0; round < 100000; round++) {
		const struct example *e = &examples[roll(2)];
		size_t size = e->size;
		uint8_t *bytes = damaged(e->bytes, &size);
		struct head head;

		if (head_read(cursor_over(bytes, size), roll(2), &head) ==
			HEAD_WHOLE &&
		    head.nnames > 0) {
			assert_true(name_valid(&head.names[0]));
			assert_int_equal(size, e->size);
			nwhole++;
		}
		free(bytes);
	}
	assert_true(nwhole > 10000);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_example_reads_as_it_should),
		cmocka_unit_test(a_head_is_partial_until_its_last_byte),
		cmocka_unit_test(no_start_of_a_request_is_another_protocol),
		cmocka_unit_test(a_damaged_head_is_never_whole_early),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
