#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/log.h"
#include "common/path.h"
#include "common/runner.h"

#define ENVIRON_MAX (1 << 20)
/* The Worker gives this to every step, but does not have it itself. */
#define STEP_VARIABLE "GITHUB_RUN_ID="

struct search {
	uid_t uid;
	uint64_t guard_start;
	void (*fn)(const struct runner *);
};

bool
runner_is_worker(const struct proc_status *status)
{
	return strcmp(status->name, RUNNER_WORKER) == 0;
}

bool
runner_worker_is_ancestor(pid_t pid)
{
	struct proc_status status;

	if (!proc_read_status(pid, &status))
		return false;
	for (int i = 0;
	     i < PROC_ANCESTORS_MAX && proc_read_status(status.parent, &status);
	     i++) {
		if (runner_is_worker(&status))
			return true;
	}
	return false;
}

/* `prefix` is a name and "=". Returns the value, or NULL. */
static const char *
find_variable(const char *variables, size_t size, const char *prefix)
{
	for (const char *v = variables; v < variables + size;
	     v += strlen(v) + 1) {
		if (strncmp(v, prefix, strlen(prefix)) == 0)
			return v + strlen(prefix);
	}
	return NULL;
}

/*
 * Fills in `tmpdir`. Returns false for a program that a step has left in the
 * background, which has no Worker above it once the step's shell has exited.
 */
static bool
read_environment(struct runner *r, uint64_t guard_start)
{
	char path[PROC_PATH_MAX], *variables;
	const char *dir;
	bool from_step;
	size_t size;
	int len;

	proc_path(path, r->id.pid, "environ");
	if (!read_all(open(path, O_RDONLY | O_CLOEXEC), ENVIRON_MAX, &variables,
		&size))
		return false;
	from_step = r->id.start_time > guard_start &&
	    find_variable(variables, size, STEP_VARIABLE) != NULL;
	dir = find_variable(variables, size, "TMPDIR=");
	if (dir == NULL || *dir == '\0')
		dir = "/tmp";
	len = snprintf(r->tmpdir, sizeof(r->tmpdir), "/proc/%d/%s%s", r->id.pid,
	    *dir == '/' ? "root" : "cwd/", dir);
	free(variables);
	return !from_step && len < PATH_MAX - NAME_MAX;
}

/* The runtime adds the start time to each name, because pids are reused. */
static void
name_endpoints(struct runner *r)
{
	static const char *const parts[ENDPOINTS][2] = {
		[ENDPOINT_SOCKET] = { "dotnet-diagnostic", "socket" },
		[ENDPOINT_PIPE_IN] = { "clr-debug-pipe", "in" },
		[ENDPOINT_PIPE_OUT] = { "clr-debug-pipe", "out" },
	};

	for (int i = 0; i < ENDPOINTS; i++)
		snprintf(r->endpoints[i], sizeof(r->endpoints[i]),
		    "%s-%d-%" PRIu64 "-%s", parts[i][0], r->id.pid,
		    r->id.start_time, parts[i][1]);
}

static bool
visit(pid_t pid, void *arg)
{
	const struct search *search = arg;
	struct proc_status status;
	char path[PROC_PATH_MAX];
	struct runner r;
	struct stat st;

	if (stat(proc_path(path, pid, ""), &st) == -1 ||
	    st.st_uid != search->uid || !proc_read_status(pid, &status))
		return true;
	r.is_worker = runner_is_worker(&status);
	r.name = r.is_worker ? RUNNER_WORKER : RUNNER_LISTENER;
	if (strcmp(status.name, r.name) == 0 &&
	    proc_namespace(pid, "ns/pid") ==
		proc_namespace(getpid(), "ns/pid") &&
	    !runner_worker_is_ancestor(pid) && proc_read_id(pid, &r.id) &&
	    read_environment(&r, search->guard_start)) {
		name_endpoints(&r);
		search->fn(&r);
	}
	return true;
}

void
runner_for_each(uid_t uid, void (*fn)(const struct runner *))
{
	static uint64_t guard_start;

	/* picket-runnerd outlives its parent, so the time is read only once. */
	if (guard_start == 0)
		guard_start = proc_parent_start_time();
	if (!proc_for_each(visit, &(struct search){ uid, guard_start, fn }))
		fatal("cannot read /proc");
}

bool
runner_is_alive(const struct runner *r)
{
	char path[PATH_MAX];
	struct proc_id now;

	return proc_read_exe(r->id.pid, path) != NULL &&
	    proc_read_id(r->id.pid, &now) && proc_is_same(&now, &r->id);
}

/* The files in /proc/PID belong to root unless the process is dumpable. */
bool
runner_is_dumpable(const struct runner *r)
{
	char path[PROC_PATH_MAX];
	struct stat st;

	return stat(proc_path(path, r->id.pid, "mem"), &st) == 0 &&
	    st.st_uid != 0;
}

const char *
runner_endpoint(const struct runner *r, enum endpoint which,
    char path[PATH_MAX])
{
	snprintf(path, PATH_MAX, "%.*s/%s", PATH_MAX - NAME_MAX, r->tmpdir,
	    r->endpoints[which]);
	return path;
}

bool
endpoint_is_closed(const struct stat *st)
{
	return st->st_uid == 0 && (st->st_mode & ALLPERMS) == 0;
}

int
runner_open_directory(const struct runner *r)
{
	char path[PATH_MAX], link[PROC_PATH_MAX];
	const char *name = proc_read_exe(r->id.pid, path);
	struct stat running, found;
	int dir;

	if (name == NULL || strcmp(name, r->name) != 0 ||
	    (dir = real_parent(path, &name)) == -1)
		return -1;
	if (stat(proc_path(link, r->id.pid, "exe"), &running) == 0 &&
	    fstatat(dir, name, &found, AT_SYMLINK_NOFOLLOW) == 0 &&
	    found.st_dev == running.st_dev && found.st_ino == running.st_ino)
		return dir;
	close(dir);
	return -1;
}

enum yama_scope
yama_scope(void)
{
	int fd = open(YAMA_SCOPE, O_RDONLY | O_CLOEXEC);
	char digit = '0';
	bool found = fd != -1 && read(fd, &digit, 1) == 1;

	close_quietly(fd);
	return found ? digit - '0' : YAMA_ABSENT;
}
