/*
 * The job's user can write the runner's files, so root must not parse them. A
 * subcommand that guards has become that user before it gets here.
 */
#include <sys/wait.h>

#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <pwd.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/log.h"
#include "common/path.h"
#include "common/policy/runner_install.h"
#include "common/policy/text.h"
#include "common/runner.h"

#define FILE_MAX (256 * 1024)

struct search {
	uid_t uid;
	struct proc_id oldest;
};

/*
 * O_NONBLOCK keeps a FIFO in a file's place from stalling the start. Only
 * render-plan can still be root here, and it goes on as the file's owner.
 */
static bool
read_regular(const struct account *account, const char *path, struct input *in)
{
	int fd = account_open(account, path, O_RDONLY | O_NONBLOCK);
	struct stat st;

	if (fd == -1 || fstat(fd, &st) == -1 || !S_ISREG(st.st_mode)) {
		close_quietly(fd);
		return false;
	}
	if (geteuid() == 0 && st.st_uid != 0)
		account_become(&(struct account){ st.st_uid, st.st_gid });
	return input_from_fd(in, fd, FILE_MAX);
}

bool
runner_install_read(const struct runner_install *install,
    const struct compiler *c, const char *name, struct input *in)
{
	char path[PATH_MAX];

	return install->folder[0] != '\0' &&
	    snprintf(path, sizeof(path), "%s/%s", install->folder, name) <
	    PATH_MAX &&
	    read_regular(&c->account, path, in);
}

/* Keeps a copy of the value if NAME=VALUE sets one of the proxy variables. */
static void
assign(struct runner_install *install, const char *assignment)
{
	static const char *const names[PROXY_VARIABLES][2] = {
		[PROXY_HTTP] = { "http_proxy=", "HTTP_PROXY=" },
		[PROXY_HTTPS] = { "https_proxy=", "HTTPS_PROXY=" },
		[PROXY_BYPASS] = { "no_proxy=", "NO_PROXY=" },
	};

	assignment += strspn(assignment, "\"");
	for (size_t i = 0; i < 2 * nitems(names); i++) {
		const char *name = names[i / 2][i % 2], *value;

		if (strncmp(assignment, name, strlen(name)) != 0)
			continue;
		value = &assignment[strlen(name)];
		value += strspn(value, " \t\"'");
		if ((value = strndup(value, strcspn(value, "\"'"))) == NULL)
			fatal("strndup");
		install->variables[i / 2][i % 2] = value;
	}
}

static void
assign_lines(struct runner_install *install, struct input *in)
{
	char *rest = in->text, *line;

	while ((line = next_line(&rest)) != NULL)
		assign(install, line);
	free(in->text);
}

const char *
runner_install_variable(const struct runner_install *install,
    enum proxy_variable variable)
{
	for (size_t i = 0; i < 2; i++) {
		const char *value = install->variables[variable][i];

		if (value != NULL && value[0] != '\0')
			return value;
	}
	return NULL;
}

/* Takes the first folder that has a runner, configured or not. */
static void
try_folder(struct runner_install *install, const char *folder)
{
	static const char *const signs[] = { ".runner",
		"bin/" RUNNER_LISTENER };
	char path[PATH_MAX];

	for (size_t i = 0; install->folder[0] == '\0' && i < nitems(signs);
	     i++) {
		if (snprintf(path, sizeof(path), "%s/%s", folder, signs[i]) <
			PATH_MAX &&
		    access(path, F_OK) == 0)
			snprintf(install->folder, PATH_MAX, "%s", folder);
	}
}

/* The runner's programs are in its folder, or in a folder in that. */
static void
try_program(struct runner_install *install, char *path)
{
	path = dirname(path);
	try_folder(install, path);
	try_folder(install, dirname(path));
}

/* GitHub's instructions and its own images put the runner here. */
static void
try_home(struct runner_install *install, uid_t uid)
{
	const struct passwd *pw = getpwuid(uid);
	char pattern[PATH_MAX];
	glob_t found;

	if (pw == NULL)
		return;
	snprintf(pattern, sizeof(pattern), "%s/actions-runner{,/*}",
	    pw->pw_dir);
	if (glob(pattern, GLOB_BRACE, NULL, &found) != 0)
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		try_folder(install, found.gl_pathv[i]);
	globfree(&found);
}

/*
 * Reads the unit's properties from systemctl. Linking libsystemd instead would
 * slow every start of "picket exec".
 */
static bool
show_unit(const char *unit, struct input *in)
{
	const char *const args[] = { "systemctl", "show",
		"--property=WorkingDirectory,ExecStart,Environment,EnvironmentFiles",
		"--", unit, NULL };
	const char *folders = "/usr/bin:/bin";
	posix_spawn_file_actions_t actions;
	char path[PATH_MAX], *no_environment[] = { NULL };
	int ends[2], error;
	bool got_output;
	pid_t pid;

	if (!real_program(&folders, args[0], path) ||
	    pipe2(ends, O_CLOEXEC) == -1)
		return false;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null",
	    O_WRONLY, 0);
	error = posix_spawn(&pid, path, &actions, NULL, (char *const *)args,
	    no_environment);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	got_output = input_from_fd(in, ends[0], FILE_MAX);
	if (error == 0)
		waitpid(pid, NULL, 0);
	return got_output;
}

/* Takes one line of "systemctl show", which is split at its first '='. */
static void
read_property(struct runner_install *install, const char *name, char *value)
{
	char *path = strchr(value, '/'), *word;
	struct input in;

	if (strcmp(name, "WorkingDirectory") == 0 && path != NULL) {
		try_folder(install, path);
		return;
	}
	while ((word = strsep(&value, " ")) != NULL) {
		if (strcmp(name, "Environment") == 0)
			assign(install, word);
		else if ((path = strchr(word, '/')) == NULL)
			continue;
		else if (strcmp(name, "ExecStart") == 0)
			try_program(install, path);
		else if (read_regular(NULL, path, &in))
			assign_lines(install, &in);
	}
}

static void
find_service(struct runner_install *install, const char *unit)
{
	char *rest, *line, *name;
	struct input in;

	if (!show_unit(unit, &in))
		return;
	for (rest = in.text; (line = next_line(&rest)) != NULL;) {
		name = strsep(&line, "=");
		if (line != NULL)
			read_property(install, name, line);
	}
	free(in.text);
}

static bool
note_listener(pid_t pid, void *arg)
{
	struct search *search = arg;
	struct proc_status status;
	struct proc_id id;

	if (proc_read_status(pid, &status) && status.uids[0] == search->uid &&
	    strcmp(status.name, RUNNER_LISTENER) == 0 &&
	    proc_read_id(pid, &id) && id.start_time < search->oldest.start_time)
		search->oldest = id;
	return true;
}

/* A step can start a Listener too, but none that is older than the real one. */
static void
find_running(struct runner_install *install, const struct account *account)
{
	struct search search = { account->uid, { .start_time = UINT64_MAX } };
	char path[PATH_MAX];
	struct input in;

	proc_for_each(note_listener, &search);
	if (search.oldest.pid == 0)
		return;
	if (proc_read_exe(search.oldest.pid, path) != NULL)
		try_folder(install, dirname(dirname(path)));
	if (!read_regular(account,
		proc_path(path, search.oldest.pid, "environ"), &in))
		return;
	for (size_t at = 0; at < in.size; at += strlen(&in.text[at]) + 1)
		assign(install, &in.text[at]);
	free(in.text);
}

void
runner_install_find(struct runner_install *install, const struct compiler *c)
{
	const char *unit = c->plan->runner.service;
	struct input in;

	if (unit[0] != '\0')
		find_service(install, unit);
	if (install->folder[0] == '\0')
		find_running(install, &c->account);
	if (unit[0] != '\0')
		try_home(install, c->account.uid);
	/* The Listener sets these itself, over what it has inherited. */
	if (runner_install_read(install, c, ".env", &in))
		assign_lines(install, &in);
}
