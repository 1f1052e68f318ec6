/* Which sudoers rules get the exclusion, and which includes are followed. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lockdown/sudoers.h"

#define EXCLUSION ",!#1001"

static char included[1024];

static void
on_include(const char *path, bool is_folder, void *arg)
{
	size_t used = strlen(included);

	snprintf(&included[used], sizeof(included) - used, "[%s%s]", path,
	    is_folder ? "/" : "");
}

static const struct sudoers_edit edit = { 1001, "runner", on_include, NULL };

/* Removes every EXCLUSION from the text. */
static void
strip(char *p)
{
	while ((p = strstr(p, EXCLUSION)) != NULL)
		memmove(p, &p[strlen(EXCLUSION)],
		    strlen(p) - strlen(EXCLUSION) + 1);
}

/* Asserts that editing the text without its exclusions puts them back. */
static void
expect_edit(const char *wanted)
{
	char *text = strdup(wanted), *got;

	strip(text);
	included[0] = '\0';
	got = sudoers_exclude(text, &edit);
	assert_string_equal(got, wanted);
	free(got);
	free(text);
}

static void
rules_that_may_match(void **state)
{
	expect_edit("runner" EXCLUSION " ALL=(ALL) NOPASSWD:ALL\n");
	expect_edit("Runner" EXCLUSION "\tALL=ALL");
	expect_edit("  %sudo" EXCLUSION " ALL=(ALL:ALL) ALL\r\n");
	expect_edit("#1001" EXCLUSION " ALL=ALL\n%#27" EXCLUSION " ALL=ALL\n");
	expect_edit("ALL, ! alice" EXCLUSION " ALL=ALL\n");
	expect_edit("alice , runner,bob" EXCLUSION " ALL=ALL\n");
	expect_edit("alice,\\\n  CI" EXCLUSION "\\\n ALL=ALL\n");
	expect_edit("\"%:Domain, Users\"" EXCLUSION " ALL=ALL\n");
	expect_edit("%domain\\ users" EXCLUSION " ALL=ALL\n+net" EXCLUSION
		    " ALL=ALL\n");
	expect_edit("DefaultsTeam" EXCLUSION " ALL=ALL\n");
	expect_edit("# a comment \\\nrunner" EXCLUSION " ALL=ALL\n");
	expect_edit(
	    "bob ALL=ALL # a comment \\\nrunner" EXCLUSION " ALL=ALL\n");
	expect_edit("bob ALL=/bin/echo \\\\\nrunner" EXCLUSION " ALL=ALL\n");
}

static void
lines_left_unchanged(void **state)
{
	expect_edit("");
	expect_edit("root ALL=(ALL:ALL) ALL\nalice,bob ALL=(runner) ALL\n");
	expect_edit("# runner ALL=ALL\n\n#\n#-\n");
	expect_edit("Defaults:runner !lecture\nDefaults\tenv_reset\n"
		    "Defaults!/bin/ls log_output\nDefaults>root set_home\n");
	expect_edit("User_Alias CI = alice, \\\n runner, %docker\n");
	expect_edit("bob ALL = /bin/a, \\ \n  NOPASSWD: /bin/b\n");
}

static void
includes(void **state)
{
	expect_edit("@includedir /etc/sudoers.d\n#include other\n"
		    "  @include \"/a b\"\n@include /c\\ d # why\n"
		    "#includedir /e\n# include no\n #include rs\n#included no");
	assert_string_equal(included,
	    "[/etc/sudoers.d/][other][/a b][/c d][/e/][rs]");
}

static void
host_names(void **state)
{
	char host[256], wanted[sizeof(included)];

	assert_int_equal(gethostname(host, sizeof(host)), 0);
	host[strcspn(host, ".")] = '\0';
	snprintf(wanted, sizeof(wanted), "[/%s/%%g.%s]", host, host);
	expect_edit("@include /%h/%g.%h\n");
	assert_string_equal(included, wanted);
}

/* For any text, the edit terminates and adds nothing but exclusions. */
static void
any_text(void **state)
{
	static const char *const pieces[] = { "runner", "bob", "ALL", " ", ",",
		"\\", "\n", "\"", "#", "-", "1", "!", "@include ", "\r", "=" };
	unsigned seed = 1;

	for (int round = 0; round < 20000; round++) {
		char text[256] = "", *end = text, *got;

		for (int n = rand_r(&seed) % 16; n > 0; n--)
			end = stpcpy(end,
			    pieces[rand_r(&seed) % nitems(pieces)]);
		got = sudoers_exclude(text, &edit);
		strip(got);
		assert_string_equal(got, text);
		free(got);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rules_that_may_match),
		cmocka_unit_test(lines_left_unchanged),
		cmocka_unit_test(includes),
		cmocka_unit_test(host_names),
		cmocka_unit_test(any_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
