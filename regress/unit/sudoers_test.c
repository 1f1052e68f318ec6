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

#define OUT ",!#1001"

static char included[1024];

static void
on_include(const char *path, bool is_folder, void *arg)
{
	size_t used = strlen(included);

	snprintf(&included[used], sizeof(included) - used, "[%s%s]", path,
	    is_folder ? "/" : "");
}

static const struct sudoers_edit edit = { 1001, "runner", on_include, NULL };

/* Takes every OUT from the text. */
static void
strip(char *p)
{
	while ((p = strstr(p, OUT)) != NULL)
		memmove(p, &p[strlen(OUT)], strlen(p) - strlen(OUT) + 1);
}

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
	expect_edit("runner" OUT " ALL=(ALL) NOPASSWD:ALL\n");
	expect_edit("Runner" OUT "\tALL=ALL");
	expect_edit("  %sudo" OUT " ALL=(ALL:ALL) ALL\r\n");
	expect_edit("#1001" OUT " ALL=ALL\n%#27" OUT " ALL=ALL\n");
	expect_edit("ALL, ! alice" OUT " ALL=ALL\n");
	expect_edit("alice , runner,bob" OUT " ALL=ALL\n");
	expect_edit("alice,\\\n  CI" OUT "\\\n ALL=ALL\n");
	expect_edit("\"%:Domain, Users\"" OUT " ALL=ALL\n");
	expect_edit("%domain\\ users" OUT " ALL=ALL\n+net" OUT " ALL=ALL\n");
	expect_edit("DefaultsTeam" OUT " ALL=ALL\n");
	expect_edit("# a comment \\\nrunner" OUT " ALL=ALL\n");
	expect_edit("bob ALL=ALL # a comment \\\nrunner" OUT " ALL=ALL\n");
	expect_edit("bob ALL=/bin/echo \\\\\nrunner" OUT " ALL=ALL\n");
}

static void
what_stays(void **state)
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

/* Whatever the text, the edit ends and only adds. */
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
		cmocka_unit_test(what_stays),
		cmocka_unit_test(includes),
		cmocka_unit_test(host_names),
		cmocka_unit_test(any_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
