#include <sys/fsuid.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/log.h"
#include "common/path.h"
#include "lockdown/runnerd/change.h"
#include "lockdown/runnerd/secure.h"

#define DEBUGGER_THREAD ".NET DebugPipe"

/* It is no failure if the process has exited meanwhile. */
static void
failed(const struct runner *r, const char *what)
{
	const char *reason = strerror(errno);

	if (runner_is_alive(r))
		log_warnx("cannot close %s of %s (PID %d): %s", what, r->name,
		    r->id.pid, reason);
}

static bool
has_debugger_thread(const struct runner *r)
{
	char path[PROC_PATH_MAX];
	DIR *tasks = opendir(proc_path(path, r->id.pid, "task"));
	struct proc_status status;
	const struct dirent *e;
	bool found = false;

	while (tasks != NULL && !found && (e = dir_next(tasks)) != NULL)
		found = proc_read_status(strtol(e->d_name, NULL, 10),
			    &status) &&
		    strcmp(status.name, DEBUGGER_THREAD) == 0;
	if (tasks != NULL)
		closedir(tasks);
	return found;
}

/*
 * The runtime's debugger thread waits in open(2), and looks the name up again
 * after any signal, which the job can send. So a pipe must never be missing.
 * But a runtime that finds the name taken fails to start, so a pipe is only
 * made once that thread exists. The pipe is made with the job's permissions,
 * because the job can choose the directory.
 */
static void
replace_missing_pipe(const struct runner *r, int dir, const char *name,
    const struct account *job)
{
	if (faccessat(dir, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0 ||
	    !has_debugger_thread(r))
		return;
	setfsgid(job->gid);
	setfsuid(job->uid);
	if ((uid_t)setfsuid(-1) == job->uid)
		mkfifoat(dir, name, 0);
	setfsuid(0);
	setfsgid(0);
}

/*
 * An endpoint is given to root and not removed. That also closes it to a hard
 * link or an O_PATH descriptor, and keeps its name taken.
 */
static void
close_endpoint(const struct runner *r, int dir, enum endpoint which,
    const struct account *job)
{
	bool is_pipe = which != ENDPOINT_SOCKET;
	const char *name = r->endpoints[which];
	struct stat st;
	int fd;

	if (is_pipe)
		replace_missing_pipe(r, dir, name, job);
	if ((fd = openat(dir, name, O_PATH | O_NOFOLLOW | O_CLOEXEC)) == -1)
		return;
	if (fstat(fd, &st) == 0 && st.st_uid == job->uid &&
	    (st.st_mode & S_IFMT) == (is_pipe ? S_IFIFO : S_IFSOCK) &&
	    !(change_close_file(fd) &&
		(!is_pipe || change_prevent_rename(dir, fd))))
		failed(r, name);
	close(fd);
}

/*
 * If Yama lets not even root trace, a limit has to stop core dumps. A limit of
 * 1 is the only one that also stops a core_pattern with a pipe.
 */
static bool
prevent_dumps(const struct runner *r)
{
	if (yama_scope() == YAMA_NOBODY)
		return prlimit(r->id.pid, RLIMIT_CORE, &(struct rlimit){ 1, 1 },
			   NULL) == 0 ||
		    errno == EPERM;
	return !runner_is_dumpable(r) || change_make_undumpable(&r->id);
}

/*
 * A job can run a program named Runner.Worker from any directory that it can
 * write, and must not make one such as /tmp or /usr/local/bin read-only for
 * root. The first Worker is older than any step, and may be in a directory of
 * root's that an image has left open to everyone.
 */
static bool
may_mount_on(int dir, const struct account *job)
{
	static bool is_first = true;
	bool was_first = is_first;
	struct stat st;

	is_first = false;
	if (fstat(dir, &st) == -1)
		return false;
	errno = EPERM;
	return st.st_uid == job->uid || !(st.st_mode & (S_IWGRP | S_IWOTH)) ||
	    (was_first && !(st.st_mode & S_ISVTX));
}

/*
 * A running Worker loads assemblies when it first needs them, and sees a write
 * to a library that it has mapped. A Listener's files are left alone until it
 * has started a Worker, so that it can update itself before its job.
 */
static void
protect_code(const struct runner *r, const struct account *job)
{
	int dir = runner_open_directory(r), parent;
	struct statvfs fs;

	if (dir == -1)
		return;
	if (fstatvfs(dir, &fs) == -1 || !(fs.f_flag & ST_RDONLY)) {
		parent = openat(dir, "..", O_PATH | O_CLOEXEC);
		if (!may_mount_on(dir, job) ||
		    !change_prevent_rename(parent, dir) ||
		    !change_make_read_only(dir))
			failed(r, "the directory");
		close_quietly(parent);
	}
	close(dir);
}

void
secure_runner(const struct runner *r, const struct account *job)
{
	int dir = open(r->tmpdir, O_PATH | O_DIRECTORY | O_CLOEXEC);

	for (int i = 0; dir != -1 && i < ENDPOINTS; i++)
		close_endpoint(r, dir, i, job);
	close_quietly(dir);
	if (r->is_worker)
		protect_code(r, job);
	if (!prevent_dumps(r))
		failed(r, "the memory");
}
