/* Running a program that is not ours, and that the job must not have chosen. */
#include <sys/pidfd.h>
#include <sys/wait.h>

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lockdown/lockdown.h"

#define ARGS_MAX 8

/* Not /usr/local/bin, which a hosted image lets anyone write. */
static const char *const folders[] = { "/usr/sbin", "/usr/bin", "/sbin",
	"/bin" };

static void
trust(const char *path, const char *parent, const struct stat *st)
{
	if (!S_ISLNK(st->st_mode) &&
	    (st->st_uid == job.account.uid || job_can_write(path)))
		fatalx("%s can write %s, and so could become root; leave that "
		       "to root alone",
		    job.name, path);
}

void
trust_path(const char *path)
{
	if (!job.keeps_sudo)
		way_walk(path, trust);
}

void
program_open(struct program *p, const char *name)
{
	for (size_t i = 0; i < nitems(folders); i++) {
		path_format(p->path, "%s/%s", folders[i], name);
		p->fd = open(p->path, O_PATH | O_CLOEXEC);
		if (p->fd == -1 && errno == ENOENT)
			continue;
		if (p->fd == -1 || fstat(p->fd, &p->identity) == -1)
			fatal("cannot open %s", p->path);
		if (!S_ISREG(p->identity.st_mode) || p->identity.st_uid != 0)
			fatalx("%s is not a regular file of root's", p->path);
		trust_path(p->path);
		p->name = name;
		baseline_pin(DRIFT_EXECUTABLE, PIN_TARGET, p->path);
		return;
	}
}

static void
recheck(const struct program *p)
{
	struct stat st;

	if (stat(p->path, &st) == -1 || st.st_dev != p->identity.st_dev ||
	    st.st_ino != p->identity.st_ino ||
	    memcmp(&st.st_ctim, &p->identity.st_ctim, sizeof(st.st_ctim)) != 0)
		fatalx("%s changed while Picket was starting", p->path);
}

/* This cannot set no_new_privs: sudo would fail whatever its policy. */
static _Noreturn void
become(const struct program *p, bool as_job, const char *const args[], int out)
{
	static const char *const environment[] = { "LC_ALL=C",
		"PATH=/usr/sbin:/usr/bin:/sbin:/bin", NULL };
	const char *argv[ARGS_MAX + 2] = { p->name };
	const struct account *a = &job.account;

	for (size_t i = 0; i < ARGS_MAX && args[i] != NULL; i++)
		argv[i + 1] = args[i];
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	if (setsid() != -1 && chdir("/") == 0 &&
	    dup2(out, STDOUT_FILENO) != -1 && dup2(out, STDERR_FILENO) != -1 &&
	    close_range(FD_PARENT, ~0U, CLOSE_RANGE_CLOEXEC) == 0 &&
	    (!as_job ||
		(setgroups(job.ngroups, job.groups) == 0 &&
		    setresgid(a->gid, a->gid, a->gid) == 0 &&
		    setresuid(a->uid, a->uid, a->uid) == 0)))
		fexecve(p->fd, (char **)argv, (char **)environment);
	/* Not a status, which could pass for the program's refusal. */
	raise(SIGKILL);
	_exit(EXIT_PICKET);
}

static bool
readable_by(int fd, uint64_t deadline)
{
	struct pollfd pfd = { .fd = fd, .events = POLLIN };
	uint64_t now = now_ms();

	return now < deadline && poll(&pfd, 1, deadline - now) == 1;
}

/* Returns what went wrong, or NULL once the child has ended. */
static const char *
collect(int child, int out, char output[OUTPUT_MAX])
{
	uint64_t deadline = now_ms() + HOST_PATIENCE_MS;
	size_t used = 0;
	ssize_t n;

	do {
		if (!readable_by(out, deadline))
			return "took too long";
		if ((n = read(out, &output[used], OUTPUT_MAX - used)) == -1)
			return "could not be read";
		if ((used += n) == OUTPUT_MAX)
			return "printed more than 64 KiB";
	} while (n > 0);
	output[used > 0 && output[used - 1] == '\n' ? used - 1 : used] = '\0';
	return readable_by(child, deadline) ? NULL : "took too long";
}

/* Its input is our own, /dev/null. */
int
program_run(const struct program *p, bool as_job, const char *const args[],
    char output[OUTPUT_MAX])
{
	int out[2], child, status;
	const char *fault;
	pid_t pid;

	recheck(p);
	if (pipe2(out, O_CLOEXEC) == -1 || (pid = fork()) == -1)
		fatal("cannot start %s", p->path);
	if (pid == 0)
		become(p, as_job, args, out[1]);
	close(out[1]);
	if ((child = pidfd_open(pid, 0)) == -1)
		fatal("pidfd_open");
	if ((fault = collect(child, out[0], output)) != NULL) {
		kill(-pid, SIGKILL);
		fatalx("%s %s", p->path, fault);
	}
	if (waitpid(pid, &status, 0) == -1 || !WIFEXITED(status))
		fatalx("%s could not be run, or was killed", p->path);
	close(child);
	close(out[0]);
	return WEXITSTATUS(status);
}
