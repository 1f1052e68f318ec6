/*
 * picket-runnerd closes the memory of GitHub's runner to the job, both for the
 * processes that run at the start and for each later one.
 *
 * picket-lockdown starts it with a socket as FD_PARENT. It sends the failures
 * of its first pass there, and then an empty string. A byte in reply
 * asks it to undo everything. An end of file means that the guard is ready.
 */
#include <sys/capability.h>
#include <sys/inotify.h>
#include <sys/socket.h>

#include <fcntl.h>
#include <fnmatch.h>
#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/confine.h"
#include "common/log.h"
#include "common/policy/plan.h"
#include "lockdown/runnerd/change.h"
#include "lockdown/runnerd/secure.h"
#include "proto/msg.h"

#define FD_MONITOR_PIDFD FD_JAIL
#define PERIOD_MS	 500
#define WATCHES_MAX	 64

/* The files whose creation or opening shows that a runner is starting. */
#define STARTUP_FILES \
	"@(clr-debug-pipe-|dotnet-diagnostic-|" RUNNER_WORKER ".)*"

static const uint64_t capabilities =
    /* To read the job's processes and directories, and to trace the runner. */
    CAP_BIT(CAP_DAC_READ_SEARCH) | CAP_BIT(CAP_SYS_PTRACE) |
    /* To take an endpoint, give it back, and make one as the job. */
    CAP_BIT(CAP_CHOWN) | CAP_BIT(CAP_FOWNER) | CAP_BIT(CAP_SETUID) |
    CAP_BIT(CAP_SETGID) |
    /* To mount, and to limit the runner's core dumps. */
    CAP_BIT(CAP_SYS_ADMIN) | CAP_BIT(CAP_SYS_RESOURCE);

/* Where two calls do the same, arm64 has only the second. */
static const struct permit permits[] = {
	/* Files and directories, for reading only, and picket-lockdown. */
	PERMIT_IF(openat,
	    { 2, SCMP_CMP_MASKED_EQ, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY }),
	PERMIT(openat2),
	PERMIT(read),
	PERMIT(lseek),
	PERMIT(readlinkat),
	PERMIT(getdents64),
	PERMIT(fstat),
	PERMIT(newfstatat),
	PERMIT(fstatfs),
	PERMIT(access),
	PERMIT(faccessat),
	PERMIT(faccessat2),
	PERMIT(dup),
	PERMIT(inotify_add_watch),
	PERMIT(inotify_rm_watch),
	PERMIT(sendto),
	PERMIT_IF(write, { 0, SCMP_CMP_EQ, STDERR_FILENO, 0 }),
	/* The endpoints. */
	PERMIT(fchownat),
	PERMIT(chmod),
	PERMIT(fchmodat),
	PERMIT(setfsuid),
	PERMIT(setfsgid),
	PERMIT(mknodat),
	/* Bind mounts and their aliases. */
	PERMIT(open_tree),
	PERMIT(mount_setattr),
	PERMIT(move_mount),
	PERMIT(umount2),
	PERMIT(mkdir),
	PERMIT(mkdirat),
	PERMIT(rmdir),
	PERMIT(unlink),
	PERMIT(unlinkat),
	/* The tracer, and the limit that stands in for it. */
	PERMIT(clone),
	PERMIT(set_robust_list),
	PERMIT(wait4),
	PERMIT(ptrace),
	PERMIT(alarm),
	PERMIT(setitimer),
	PERMIT(prlimit64),
};

static struct account job;
static int inotify;

static void
send_line(const char *line)
{
	send(FD_PARENT, line, strlen(line) + 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* Watch descriptors count up from 1, so this limits what a job can add. */
static void
watch(const char *path, uint32_t events)
{
	int wd = inotify_add_watch(inotify, path,
	    events | IN_MASK_ADD | IN_ONLYDIR);

	if (wd > WATCHES_MAX)
		inotify_rm_watch(inotify, wd);
}

/*
 * A new Worker opens Runner.Worker.dll after its runtime has made the
 * endpoints, and before it runs any code of its own. A watch on the Listener's
 * directory therefore finds it in time, whatever its TMPDIR is.
 */
static void
on_runner(const struct runner *r)
{
	int dir = r->is_worker ? -1 : runner_open_directory(r);
	char path[PROC_PATH_MAX];

	if (dir != -1) {
		watch(proc_fd_path(path, dir), IN_OPEN);
		close(dir);
	}
	secure_runner(r, &job);
}

/* Reads the waiting events. True if a runner may be starting. */
static bool
read_events(void)
{
	_Alignas(struct inotify_event) char events[16384];
	ssize_t len = read(inotify, events, sizeof(events));
	const struct inotify_event *e;

	for (ssize_t at = 0; at < len; at += sizeof(*e) + e->len) {
		e = (const struct inotify_event *)&events[at];
		if ((e->mask & IN_Q_OVERFLOW) ||
		    (e->len > 0 &&
			fnmatch(STARTUP_FILES, e->name, FNM_EXTMATCH) == 0))
			return true;
	}
	return false;
}

/* Returns when it is time for another pass. False if the monitor has exited. */
static bool
wait_for_runner(void)
{
	struct pollfd fds[] = { { inotify, POLLIN, 0 },
		{ FD_MONITOR_PIDFD, POLLIN, 0 } };
	uint64_t now, deadline = now_ms() + PERIOD_MS;

	while ((now = now_ms()) < deadline) {
		if (poll(fds, nitems(fds), deadline - now) <= 0)
			continue;
		if (fds[1].revents != 0)
			return false;
		if (read_events())
			break;
	}
	return true;
}

/* The job's groups are needed to make a pipe with the job's permissions. */
static void
confine_self(void)
{
	size_t count;
	gid_t *groups = account_groups(&job, &count);

	if (setgroups(count, groups) == -1)
		fatal("setgroups");
	free(groups);
	confine_root(capabilities, permits, nitems(permits));
}

int
main(void)
{
	const struct plan *plan;
	char byte;

	/* Exit only with the monitor, and never in the middle of a change. */
	signal(SIGHUP, SIG_IGN);
	signal(SIGINT, SIG_IGN);
	signal(SIGTERM, SIG_IGN);
	log_init(send_line, 1);
	if ((plan = plan_map(FD_PLAN)) == NULL)
		fatalx("picket-runnerd got no plan");
	job = (struct account){ plan->uid, plan->gid };
	change_init(plan->id);
	if ((inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) == -1)
		fatal("cannot watch for new runners");
	confine_self();
	watch("/tmp", IN_CREATE);
	runner_for_each(job.uid, on_runner);
	send_line("");
	if (read(FD_PARENT, &byte, 1) == 1)
		return change_undo() ? 0 : 1;
	change_commit();
	log_init(NULL, 1);
	while (wait_for_runner())
		runner_for_each(job.uid, on_runner);
	return 0;
}
