#include <stdlib.h>

#include "sandbox/client/mask.h"
#include "regress/unit/unit.h"

static void
check(const char *text, const char *wanted)
{
	/* The result must not depend on how the stream is cut into pieces. */
	for (size_t piece = 1; piece <= strlen(text); piece++) {
		struct mask mask = { 0 };
		char *got;
		size_t size;
		FILE *out = open_memstream(&got, &size);

		for (size_t at = 0; at < strlen(text); at += piece)
			mask_write(&mask, out, &text[at],
			    MIN(piece, strlen(text) - at));
		mask_write(&mask, out, "", 0);
		fclose(out);
		assert_string_equal(got, wanted);
		free(got);
		free(mask.pending);
	}
}

static void
secrets_are_masked(void **state)
{
	mask_add("abcd");
	mask_add("abcdef");
	mask_add("cdxy");
	mask_add("first\r\nno\nsecond");
	check("plain, no abc", "plain, no abc");
	check("<abcd> <abcdef> <abcde>", "<***> <***> <***e>");
	check("aabcdxy.", "a***.");
	check("first\nsecond", "***\n***");
}

int
main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
	    secrets_are_masked) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
