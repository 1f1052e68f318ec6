/* Which components path_walk() visits, and which entries dir_next() returns. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/path.h"
#include "regress/unit/unit.h"

static char top[PATH_MAX], visited[256];
static unsigned root_visits;

/* Lists the components below `top`, with an @ after each link. */
static void
note(const char *path, const char *parent, const struct stat *st)
{
	size_t used = strlen(visited), len = strlen(top);

	assert_int_equal(strlen(parent), MAX(strrchr(path, '/') - path, 1));
	assert_true(real_within(path, parent));
	root_visits += strcmp(path, "/") == 0;
	if (real_within(parent, top))
		snprintf(&visited[used], sizeof(visited) - used, "%s%s ",
		    &path[len + 1], S_ISLNK(st->st_mode) ? "@" : "");
}

static void
expect_walk(const char *relative, int error, const char *components)
{
	char *path;

	visited[0] = '\0';
	root_visits = 0;
	assert_true(asprintf(&path, "%s/%s", top, relative) > 0);
	assert_int_equal(path_walk(path, note), error);
	assert_int_equal(root_visits, 1);
	if (components != NULL)
		assert_string_equal(visited, components);
	free(path);
}

static void
visits_every_component(void **state)
{
	expect_walk("a/file", 0, "a a/file ");
	expect_walk("a/./../a//file", 0, "a a a/file ");
	expect_walk("to-a/file", 0, "to-a@ a a/file ");
	expect_walk("to-top/to-a", 0, "to-top@ to-a@ a ");
}

static void
stops_at_what_is_missing(void **state)
{
	expect_walk("a/none/../file", 0, "a ");
	expect_walk("dangling", 0, "dangling@ a ");
}

static void
reports_other_failures(void **state)
{
	expect_walk("a/file/x", ENOTDIR, "a a/file ");
	expect_walk("loop", ELOOP, NULL);
}

static void
lists_a_directory_without_dots(void **state)
{
	DIR *dir = dir_open(AT_FDCWD, "a");

	assert_string_equal(dir_next(dir)->d_name, "file");
	assert_null(dir_next(dir));
	closedir(dir);
	assert_null(dir_open(AT_FDCWD, "to-a"));
}

static int
set_up(void **state)
{
	char template[] = "/tmp/path_test.XXXXXX";

	return mkdtemp(template) == NULL || realpath(template, top) == NULL ||
	    chdir(top) || mkdir("a", 0755) || close(creat("a/file", 0644)) ||
	    symlink("a", "to-a") || symlink(top, "to-top") ||
	    symlink("a/none", "dangling") || symlink("loop", "loop");
}

static int
tear_down(void **state)
{
	return unlink("a/file") || rmdir("a") || unlink("to-a") ||
	    unlink("to-top") || unlink("dangling") || unlink("loop") ||
	    rmdir(top);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(visits_every_component),
		cmocka_unit_test(stops_at_what_is_missing),
		cmocka_unit_test(reports_other_failures),
		cmocka_unit_test(lists_a_directory_without_dots),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
