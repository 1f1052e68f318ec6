/* The variables that get into the sandbox. */
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sandbox/client/mask.h"
#include "sandbox/client/sandbox.h"
#include "common/path.h"

#define ENVIRON_MAX (2 << 20)

/* None of these holds a token, or names a file that the runner obeys. */
static const char *const harmless[] = { "CI", "HOSTNAME_FOR_TEST", "LANG",
	"LC_ALL", "LC_CTYPE", "TERM", "TZ", "RUNNER_ARCH", "RUNNER_DEBUG",
	"RUNNER_NAME", "RUNNER_OS", "RUNNER_TOOL_CACHE", "GITHUB_ACTION",
	"GITHUB_ACTIONS", "GITHUB_ACTOR", "GITHUB_ACTOR_ID", "GITHUB_API_URL",
	"GITHUB_BASE_REF", "GITHUB_EVENT_NAME", "GITHUB_GRAPHQL_URL",
	"GITHUB_HEAD_REF", "GITHUB_JOB", "GITHUB_REF", "GITHUB_REF_NAME",
	"GITHUB_REF_PROTECTED", "GITHUB_REF_TYPE", "GITHUB_REPOSITORY",
	"GITHUB_REPOSITORY_ID", "GITHUB_REPOSITORY_OWNER",
	"GITHUB_REPOSITORY_OWNER_ID", "GITHUB_RETENTION_DAYS",
	"GITHUB_RUN_ATTEMPT", "GITHUB_RUN_ID", "GITHUB_RUN_NUMBER",
	"GITHUB_SERVER_URL", "GITHUB_SHA", "GITHUB_WORKFLOW",
	"GITHUB_WORKFLOW_REF", "GITHUB_WORKFLOW_SHA", "GITHUB_WORKSPACE" };

static char **callers;

static char **
find(char **env, const char *name, size_t len)
{
	for (; env != NULL && *env != NULL; env++) {
		if (strncmp(*env, name, len) == 0 && (*env)[len] == '=')
			return env;
	}
	return NULL;
}

const char *
environment_get(const char *name)
{
	char **entry = find(callers, name, strlen(name));

	return entry == NULL || (*entry)[strlen(name) + 1] == '\0' ?
	    NULL :
	    *entry + strlen(name) + 1;
}

/* A byte at a time: what follows an empty entry is the command's input. */
void
environment_read(void)
{
	static char text[ENVIRON_MAX];
	const char *path = sandbox.environ_path;
	struct words entries = { 0 };
	size_t start = 0, end = 0;
	ssize_t n;
	int fd;

	callers = environ;
	if (path == NULL)
		return;
	fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY);
	if (fd == -1)
		fatal("cannot read %s", path);
	while ((n = read(fd, &text[end], 1)) == 1 && text[start] != '\0') {
		if (++end == sizeof(text))
			fatalx("--environ: past the limit of 2 MiB");
		if (text[end - 1] == '\0') {
			words_add(&entries, "%s", &text[start]);
			start = end;
		}
	}
	if (n == -1)
		fatal("cannot read %s", path);
	if (start != end)
		fatalx(
		    "--environ: end each NAME=VALUE with a NUL, as env -0 does");
	close(fd);
	callers = entries.list;
}

static void
set(const char *name, const char *value)
{
	char **old = find(sandbox.env.list, name, strlen(name));
	struct words *env = &sandbox.env;

	if (value == NULL)
		return;
	if (old != NULL) {
		free(*old);
		*old = env->list[--env->count];
	}
	words_add(env, "%s=%s", name, value);
}

/* What a setup action put before the system's folders stays before them. */
static void
set_path(void)
{
	const char *cache = environment_get("RUNNER_TOOL_CACHE");
	const char *given = environment_get("PATH"), *standard = STANDARD_PATH;
	char *path, *copy = strdup(given != NULL ? given : ""), *rest = copy,
		    *dir;
	size_t size;
	FILE *file = open_memstream(&path, &size);

	if (file == NULL)
		fatal("open_memstream");
	while (cache != NULL && (dir = strsep(&rest, ":")) != NULL) {
		if (real_within(dir, cache)) {
			fprintf(file, ":%s", dir);
		} else if (standard != NULL && real_within(dir, "/usr")) {
			fprintf(file, ":%s", standard);
			standard = NULL;
		}
	}
	if (standard != NULL)
		fprintf(file, ":%s", standard);
	fclose(file);
	set("PATH", &path[1]);
	free(path);
	free(copy);
}

static void
set_account(void)
{
	const struct passwd *pw = getpwuid(getuid());
	const char *name = pw != NULL ? pw->pw_name : "user";
	char home[PATH_MAX];

	snprintf(home, sizeof(home), "/home/%s", name);
	set("USER", name);
	set("HOME", home);
}

static bool
is_among(const char *const *names, size_t count, const char *name)
{
	while (count > 0 && strcmp(names[count - 1], name) != 0)
		count--;
	return count > 0;
}

static void
set_secret(const char *name, const char *value)
{
	set(name, value);
	if (value != NULL)
		mask_add(value);
}

/* Of several entries, the last is for --env, and the first for our own use. */
static char **
find_last(const char *name)
{
	char **last = find(callers, name, strlen(name)), **later;

	while (last != NULL &&
	    (later = find(&last[1], name, strlen(name))) != NULL)
		last = later;
	return last;
}

static void
set_given(char *entry)
{
	const struct task *tier = sandbox.tier;
	char *value = entry, *name = strsep(&value, "=");
	char **own = find_last(name);
	bool is_harmless = is_among(harmless, nitems(harmless), name);

	if (tier != NULL && !is_harmless &&
	    !is_among(tier->secrets.names, tier->secrets.count, name))
		problem(PROBLEM_POLICY,
		    "the tier may not receive %.64s; list it after \"secrets\"",
		    name);
	else if (value == NULL && own == NULL)
		problem(PROBLEM_USAGE,
		    "--env %.64s: it is not set; under sudo, pass the variables "
		    "with --environ",
		    name);
	else if (is_harmless || (value != NULL && tier == NULL))
		set(name, value != NULL ? value : strchr(*own, '=') + 1);
	else
		set_secret(name, value != NULL ? value : strchr(*own, '=') + 1);
}

void
environment_build(void)
{
	const struct task *tier = sandbox.tier;

	set_account();
	set_path();
	for (size_t i = 0; i < nitems(harmless); i++)
		set(harmless[i], environment_get(harmless[i]));
	for (size_t i = 0; tier != NULL && i < tier->secrets.count; i++)
		set_secret(tier->secrets.names[i],
		    environment_get(tier->secrets.names[i]));
	for (size_t i = 0; i < sandbox.given_env.count; i++)
		set_given(sandbox.given_env.list[i]);
}
