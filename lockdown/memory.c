/*
 * Keeps the job from reading the memory of GitHub's runner, which has all of
 * the job's secrets. This stage turns Yama on, starts picket-runnerd for the
 * rest, and then tries each route as the job.
 */
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/role.h"
#include "common/runner.h"
#include "common/spawn.h"
#include "lockdown/baseline.h"
#include "lockdown/job.h"
#include "lockdown/memory.h"
#include "lockdown/stage.h"
#include "lockdown/util.h"

static pid_t runnerd;
static int runnerd_socket;
static bool raised_yama;

static bool
set_yama(enum yama_scope scope)
{
	int fd = open(YAMA_SCOPE, O_WRONLY | O_CLOEXEC);
	bool done = fd != -1 && dprintf(fd, "%d\n", scope) > 0;

	close_quietly(fd);
	return done;
}

/* Returns when picket-runnerd has closed the runners that are there. */
static void
start_runnerd(void)
{
	struct timeval timeout = { .tv_sec = LOCKDOWN_TIMEOUT_MS / 1000 };
	struct spawn s = { .name = "runnerd", .state = -1, .cgroup = -1 };
	char line[LOG_LINE_MAX];
	int pair[2];
	ssize_t len;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) == -1 ||
	    setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &timeout,
		sizeof(timeout)) == -1 ||
	    (s.monitor_pidfd = pidfd_open(getppid(), 0)) == -1)
		fatal("cannot start picket-runnerd");
	runnerd_socket = pair[0];
	s.parent = pair[1];
	s.plan = plan_seal(self.plan);
	runnerd = spawn(&s);
	close(s.parent);
	close(s.plan);
	close(s.monitor_pidfd);
	if ((len = recv(runnerd_socket, line, sizeof(line), 0)) == -1)
		fatal("picket-runnerd does not answer");
	if (len == 0)
		fatalx("picket-runnerd has exited");
	if (line[0] != '\0')
		fatalx("%.*s", (int)len, line);
}

static void
memory_apply(void)
{
	if (job.is_audited)
		return;
	/* In a container /proc/sys is read-only, and Yama counts as missing. */
	if (yama_scope() == YAMA_OFF &&
	    !(raised_yama = set_yama(YAMA_DESCENDANTS)) && errno != EROFS)
		fatal("cannot write %s", YAMA_SCOPE);
	if (yama_scope() > YAMA_OFF)
		baseline_watch(DRIFT_MEMORY, WATCH_CONTENTS, YAMA_SCOPE);
	start_runnerd();
}

/* Runs the function in a child. True if it succeeds there. */
static bool
in_child(bool (*fn)(void))
{
	pid_t pid = fork();
	int status;

	if (pid == 0)
		_exit(fn() ? 0 : 1);
	return pid != -1 && waitpid(pid, &status, 0) == pid && status == 0;
}

static bool
cannot_trace_parent(void)
{
	return ptrace(PTRACE_SEIZE, getppid(), 0L, 0L) == -1 && errno == EPERM;
}

/* Becomes an ordinary process of the job's, which only Yama protects. */
static bool
yama_refuses_job(void)
{
	const struct account *a = &job.account;

	closefrom(0);
	return setresgid(a->gid, a->gid, a->gid) == 0 &&
	    setresuid(a->uid, a->uid, a->uid) == 0 &&
	    prctl(PR_SET_DUMPABLE, 1, 0, 0, 0) == 0 &&
	    in_child(cannot_trace_parent);
}

static bool
job_can_use(int dir, const char *name, int mode)
{
	bool can;

	temporarily_use_uid(&job.account);
	can = faccessat(dir, name, mode, AT_EACCESS) == 0;
	restore_uid();
	return can;
}

/*
 * connect(2) needs write permission. The kernel is only asked for permissions,
 * because an open that succeeded would start a debugging session.
 */
static void
verify_runner(const struct runner *r)
{
	int tmpdir = open(r->tmpdir, O_PATH | O_CLOEXEC);
	int code = r->is_worker ? runner_open_directory(r) : -1;
	const char *open_to_job = NULL;
	char path[PROC_PATH_MAX];

	for (int i = 0; i < ENDPOINTS; i++) {
		if (job_can_use(tmpdir, r->endpoints[i], R_OK) ||
		    job_can_use(tmpdir, r->endpoints[i], W_OK))
			open_to_job = r->endpoints[i];
	}
	if (job_can_use(code, ".", W_OK))
		open_to_job = "the directory";
	/* This shows that the process is not dumpable. */
	if (yama_scope() != YAMA_NOBODY &&
	    job_can_use(AT_FDCWD, proc_path(path, r->id.pid, "mem"), R_OK))
		open_to_job = "the memory";
	if (open_to_job != NULL)
		fatalx("%s can still open %s of %s (PID %d)", job.name,
		    open_to_job, r->name, r->id.pid);
	close_quietly(tmpdir);
	close_quietly(code);
}

static void
memory_verify(void)
{
	if (runnerd == 0)
		return;
	if (yama_scope() > YAMA_OFF && !in_child(yama_refuses_job))
		fatalx("Yama does not keep %s from tracing", job.name);
	runner_for_each(job.account.uid, verify_runner);
}

static bool
memory_undo(void)
{
	bool undone = !raised_yama || set_yama(YAMA_OFF);
	int status;

	if (runnerd == 0)
		return undone;
	send(runnerd_socket, "", 1, 0);
	return waitpid(runnerd, &status, 0) == runnerd && status == 0 && undone;
}

enum memory_state
memory_state(void)
{
	if (job.is_audited)
		return MEMORY_OPEN;
	if (job.keeps_sudo || job.keeps_containers)
		return MEMORY_OPEN_TO_ROOT;
	return yama_scope() > YAMA_OFF ? MEMORY_CLOSED : MEMORY_YAMA_MISSING;
}

const struct stage stage_memory = {
	.name = "access to the runner",
	.apply = memory_apply,
	.verify = memory_verify,
	.undo = memory_undo,
};
