#include <sys/stat.h>
#include <sys/wait.h>

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>
#include <picket.h>

#define ARGV(...) ((char *const *)(const char *const[]){ __VA_ARGS__, NULL })

static char top[32];
static struct picket *policy;
static struct picket_error error;

static void
put(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0755);

	assert_int_equal(write(fd, text, strlen(text)), strlen(text));
	close(fd);
}

static const char *
contents(const char *path)
{
	static char text[64];
	int fd = open(path, O_RDONLY);

	memset(text, 0, sizeof(text));
	assert_true(read(fd, text, sizeof(text) - 1) >= 0);
	close(fd);
	return text;
}

static int
set_up(void **state)
{
	char path[128];

	snprintf(top, sizeof(top), "/tmp/libpicket.XXXXXX");
	if (mkdtemp(top) == NULL || chdir(top) == -1)
		return -1;
	for (const char *const *d = (const char *const[]){ "in", "in/sub",
		 "out", "asked", "evil", "tools", NULL };
	     *d != NULL; d++)
		mkdir(*d, 0755);
	put("in/sub/file", "public");
	put("out/file", "secret");
	put("asked/file", "asked");
	put("asked/no", "denied");
	put("tools/own-tool", "#!/bin/sh\necho real\n");
	put("evil/own-tool", "#!/bin/sh\necho fake\n");
	put("evil/pwd", "#!/bin/sh\necho fake\n");
	put("t.fence",
	    "[filesystem]\n"
	    "allow read ./in/**\n"
	    "allow write ./in/**, ./out/drop\n"
	    "allow delete ./in/**\n"
	    "ask read ./asked/**\n"
	    "ask write ./asked/**\n"
	    "ask delete ./asked/**\n"
	    "deny read ./asked/no\n"
	    "[process]\n"
	    "allow command pwd, own-tool, not-installed\n"
	    "ask command ./asked/*\n"
	    "allow scope ./in/**\n");
	snprintf(path, sizeof(path), "%s/tools:/usr/bin:/bin", top);
	setenv("PATH", path, 1);
	return (policy = picket_load("t.fence", &error)) == NULL;
}

static int
remove_one(const char *path, const struct stat *st, int type, struct FTW *ftw)
{
	return remove(path);
}

static int
tear_down(void **state)
{
	picket_free(policy);
	return nftw(top, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static enum picket_status
status_of(int result)
{
	return result == -1 ? error.status : PICKET_OK;
}

/* Returns what was read, or the error message. */
static const char *
reading(const char *path)
{
	static char text[64];
	size_t size;
	char *data;

	if (picket_read(policy, path, &data, &size, &error) == -1)
		return error.status == PICKET_ERR_DENIED ? "-" : error.message;
	snprintf(text, sizeof(text), "%.*s", (int)size, data);
	free(data);
	return text;
}

static void
load_errors(void **state)
{
	put("bad.fence", "[network]\n\nallow host \"\x1b\nallow\n");
	assert_null(picket_load("t.txt", &error));
	assert_int_equal(error.status, PICKET_ERR_NAME);
	assert_null(picket_load("none.fence", &error));
	assert_int_equal(error.status, PICKET_ERR_IO);
	assert_int_equal(error.errnum, ENOENT);
	assert_null(picket_load("bad.fence", &error));
	assert_int_equal(error.status, PICKET_ERR_PARSE);
	assert_int_equal(error.line, 3);
	assert_non_null(strstr(error.message, "bad.fence: line 3: "));
	assert_int_equal(symlink("/dev/zero", "endless.fence"), 0);
	assert_null(picket_load("endless.fence", &error));
	assert_non_null(strstr(error.message, "1 MiB"));
	assert_null(picket_load("bad.fence", NULL));
}

static void
checks(void **state)
{
	struct picket_request r = { PICKET_READ, .target = "asked/no" };
	unsigned line;

	assert_int_equal(picket_check(policy, &r, &line), PICKET_DENY);
	assert_int_equal(line, 8);
	r.target = "in/../asked/new";
	assert_int_equal(picket_check(policy, &r, NULL), PICKET_ASK);
	r = (struct picket_request){ PICKET_COMMAND, "not-installed",
		.folder = "in" };
	assert_int_equal(picket_check(policy, &r, NULL), PICKET_ALLOW);
	r.folder = "out";
	assert_int_equal(picket_check(policy, &r, NULL), PICKET_DENY);
}

static void
links_and_dots(void **state)
{
	assert_int_equal(symlink("../out", "in/exit") |
		symlink("../out/new", "in/dangling") |
		symlink("../in/sub", "out/back") | symlink("loop", "in/loop"),
	    0);
	assert_int_equal(chdir("/"), 0);
	assert_string_equal(reading("in/sub/file"), "public");
	assert_string_equal(reading("out/back/file"), "public");
	assert_string_equal(reading("out/back/../sub/file"), "public");
	assert_string_equal(reading("in/exit/file"), "-");
	assert_string_equal(reading("in/exit/missing/file"), "-");
	assert_string_equal(reading("in/exit/../out/file"), "-");
	assert_non_null(strstr(reading("in/missing"), "No such file"));
	assert_non_null(strstr(reading("in/loop"), "symbolic links"));
	assert_int_equal(chdir(top), 0);

	assert_int_equal(status_of(picket_write(policy, "in/dangling", "x", 1,
			     &error)),
	    PICKET_ERR_DENIED);
	assert_int_equal(access("out/new", F_OK), -1);
	assert_int_equal(status_of(
			     picket_delete(policy, "in/exit/file", &error)),
	    PICKET_ERR_DENIED);
	assert_int_equal(picket_delete(policy, "in/exit", &error), 0);
	assert_string_equal(contents("out/file"), "secret");
}

static void
separate_lists(void **state)
{
	static const int reading_flags[] = { O_RDONLY, O_RDWR,
		O_RDONLY | O_TRUNC };

	assert_int_equal(picket_write(policy, "out/drop", "abc", 3, &error), 0);
	for (size_t i = 0; i < 3; i++)
		assert_int_equal(status_of(picket_open(policy, "out/drop",
				     reading_flags[i], 0, &error)),
		    PICKET_ERR_DENIED);
	assert_int_equal(status_of(picket_delete(policy, "out/drop", &error)),
	    PICKET_ERR_DENIED);
	assert_string_equal(contents("out/drop"), "abc");
	assert_int_equal(picket_delete(policy, "in/sub/file", &error), 0);
	assert_int_equal(picket_delete(policy, "in/sub", &error), 0);
	assert_int_equal(access("in/sub", F_OK), -1);
}

struct approvals {
	int answer;
	int count;
	const char *swap; /* put in the object's place meanwhile */
	char target[128];
};

static int
approve(const struct picket_request *r, unsigned line, void *context)
{
	struct approvals *a = context;

	a->count++;
	snprintf(a->target, sizeof(a->target), "%s", &r->target[strlen(top)]);
	if (a->swap != NULL)
		assert_int_equal(rename(a->swap, r->target), 0);
	return a->answer;
}

static void
approval(void **state)
{
	struct approvals a = { 0 };

	assert_non_null(strstr(reading("in/../asked/file"), "needs approval"));
	assert_int_equal(error.status, PICKET_ERR_APPROVAL);
	assert_int_equal(error.line, 5);
	assert_int_equal(error.request.action, PICKET_READ);
	assert_string_equal(&error.request.target[strlen(top)], "/asked/file");

	picket_set_approver(policy, approve, &a);
	assert_int_equal(status_of(
			     picket_write(policy, "asked/file", "", 0, &error)),
	    PICKET_ERR_DENIED);
	a.answer = 1;
	assert_string_equal(reading("asked/file"), "asked");
	assert_string_equal(a.target, "/asked/file");
	assert_string_equal(reading("asked/no"), "-");
	assert_int_equal(picket_open(policy, "asked/no", O_RDWR, 0, NULL), -1);
	assert_string_equal(reading("in/sub/file"), "public");
	assert_int_equal(a.count, 2);
	assert_int_equal(picket_write(policy, "asked/file", "x", 1, &error), 0);
	assert_string_equal(contents("asked/file"), "x");

	a.swap = "out/file";
	assert_int_equal(picket_write(policy, "asked/file", "x", 1, &error),
	    -1);
	assert_int_equal(error.errnum, ESTALE);
	assert_string_equal(contents("asked/file"), "secret");
	a.swap = "in/sub/file";
	assert_int_equal(picket_delete(policy, "asked/file", &error), -1);
	assert_string_equal(contents("asked/file"), "public");
}

/* Returns what the command printed, or "-" if it was denied. */
static const char *
running(const char *name, const char *folder)
{
	int out = open("output", O_WRONLY | O_CREAT | O_TRUNC, 0600), status;
	pid_t pid = picket_execute(policy, ARGV(name), folder,
	    (int[]){ -1, out, -1 }, &error);

	close(out);
	if (pid == -1)
		return error.status == PICKET_ERR_DENIED ? "-" : error.message;
	assert_int_equal(waitpid(pid, &status, 0), pid);
	return contents("output");
}

static void
commands(void **state)
{
	struct approvals a = { .answer = 1, .swap = "evil/pwd" };
	char path[128];

	assert_non_null(strstr(running("pwd", "in/sub"), "/in/sub\n"));
	assert_string_equal(running("own-tool", "in"), "real\n");
	assert_non_null(strstr(running("not-installed", "in"), "No such file"));
	assert_string_equal(running("true", "in"), "-");
	assert_string_equal(running("pwd", "out"), "-");
	assert_int_equal(symlink("../out", "in/exit"), 0);
	assert_string_equal(running("pwd", "in/exit"), "-");

	snprintf(path, sizeof(path), "%s/evil:/usr/bin:/bin", top);
	setenv("PATH", path, 1);
	assert_string_equal(running("own-tool", "in"), "-");
	picket_free(policy);
	policy = picket_load("t.fence", &error);
	assert_string_equal(running("pwd", "in"), "-");
	assert_non_null(strstr(running("/bin/pwd", "in"), "/in\n"));

	picket_set_approver(policy, approve, &a);
	assert_string_equal(running("asked/file", "out"), "-");
	assert_int_equal(a.count, 0);
	put("asked/file", "#!/bin/sh\necho approved\n");
	assert_string_equal(running("asked/file", "in"), "approved\n");

	/* A start that fails says why, and leaves no child behind. */
	a.swap = NULL;
	put("asked/file", "no program\n");
	assert_non_null(strstr(running("asked/file", "in"), "format error"));
	assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

static atomic_bool done;

static void *
keep_swapping(void *arg)
{
	while (!done)
		renameat2(AT_FDCWD, "in/sub", AT_FDCWD, "in/exit",
		    RENAME_EXCHANGE);
	return NULL;
}

static void *
keep_trying(void *leaks)
{
	unsigned allowed = 0, denied = 0;
	struct picket_error own;
	size_t size;
	char *data;

	for (int i = 0; i < 2000000 && (allowed < 500 || denied < 500); i++) {
		picket_write(policy, "in/sub/new", "x", 1, NULL);
		picket_delete(policy, "in/sub/victim", NULL);
		if (picket_read(policy, "in/sub/file", &data, &size, &own) ==
		    -1) {
			denied += own.status == PICKET_ERR_DENIED;
			continue;
		}
		allowed++;
		*(atomic_int *)leaks += strcmp(data, "public") != 0;
		free(data);
	}
	return allowed >= 500 && denied >= 500 ? leaks : NULL;
}

static void
swapped_folder(void **state)
{
	pthread_t swapper, users[2];
	atomic_int leaks = 0;
	void *raced[2];

	put("out/victim", "kept");
	assert_int_equal(symlink("../out", "in/exit"), 0);
	assert_int_equal(pthread_create(&swapper, NULL, keep_swapping, NULL),
	    0);
	for (size_t i = 0; i < 2; i++)
		assert_int_equal(pthread_create(&users[i], NULL, keep_trying,
				     &leaks),
		    0);
	for (size_t i = 0; i < 2; i++)
		pthread_join(users[i], &raced[i]);
	done = true;
	pthread_join(swapper, NULL);
	assert_true(raced[0] != NULL && raced[1] != NULL);
	assert_int_equal(leaks, 0);
	assert_int_equal(access("out/new", F_OK), -1);
	assert_string_equal(contents("out/victim"), "kept");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int
main(void)
{
	const struct CMUnitTest tests[] = { TEST(load_errors), TEST(checks),
		TEST(links_and_dots), TEST(separate_lists), TEST(approval),
		TEST(commands), TEST(swapped_folder) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
