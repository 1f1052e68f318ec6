/* The warden's life: it starts the command, serves it, and ends with it. */
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

#include "common/landlock.h"
#include "launch/supervisor/supervisor.h"
#include "common/spawn.h"

struct supervisor supervisor = { .ruleset = -1 };

static pid_t command;

static void
refuse(void *arg, const struct location *place, const char *cause)
{
	fatalx("%s:%u: %s", place->source, place->line, cause);
}

void
supervisor_unable(const char *what)
{
	fatal("%s:%u: cannot be enforced: %s", self.plan->fence.name,
	    fence_file_rules_line(supervisor.fence), what);
}

void
supervisor_prepare(void)
{
	const struct plan_fence *given = &self.plan->fence;

	supervisor.fence = fence_parse(&(struct fence_source){ given->name,
	    given->text, self.plan->launch.fence_size, given->folder,
	    given->home, refuse, NULL });
	if (supervisor.fence == NULL ||
	    (errno = fence_bind(supervisor.fence)) != 0)
		fatal("%s", given->name);
	supervisor.old_landlock = landlock_abi() == ABI_REFER;
	if (self.plan->mode == MODE_BLOCK)
		rights_build();
	supervisor.traps = self.plan->launch.reports_all_denials ?
	    DUTY_ALL :
	    supervisor.decides;
}

/* The terminal and the job's own processes reach the command by themselves. */
static void
on_signal(int signo, siginfo_t *info, void *context)
{
	int saved = errno, status;
	pid_t pid;

	if (signo != SIGCHLD && info->si_code == SI_USER &&
	    info->si_pid == getppid())
		kill(command, signo);
	while (signo == SIGCHLD && (pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid == command)
			_exit(WIFEXITED(status) ? WEXITSTATUS(status) :
						  128 + WTERMSIG(status));
	}
	errno = saved;
}

/* Any other signal to the process group is the command's, and stays blocked. */
static void
catch_signals(void)
{
	struct sigaction action = { .sa_sigaction = on_signal,
		.sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP };
	sigset_t passed;

	spawn_block_signals(&passed);
	for (int signo = 1; signo < NSIG; signo++) {
		if (sigismember(&passed, signo) == 1)
			sigaction(signo, &action, NULL);
	}
	sigprocmask(SIG_UNBLOCK, &passed, NULL);
}

static void
serve_one(struct trap *trap)
{
	int result;

	if (!calls_identify(trap))
		fatalx("the filter trapped the unknown call %d",
		    trap->notif.data.nr);
	trap->decides = supervisor.decides & trap->call->duty;
	if (trap->call->known != 0 && trap->decides &&
	    (trap_flags(trap) & ~trap->call->known))
		result = EINVAL;
	else
		result = trap->call->handle(trap);
	trap_answer(trap, trap->decides ? result : TRAP_GO_ON);
}

/* The listener may then no longer block, long before SIGCHLD comes. */
static bool
is_command_exiting(void)
{
	struct pollfd listener = { .fd = supervisor.listener };

	return poll(&listener, 1, 0) == 1 && (listener.revents & POLLHUP);
}

static _Noreturn void
serve(void)
{
	uint32_t last_caller = 0;

	for (;;) {
		struct trap trap = { 0 };

		if (ioctl(supervisor.listener, SECCOMP_IOCTL_NOTIF_RECV,
			&trap.notif) == -1) {
			if (errno != EINTR && errno != ENOENT)
				fatal("cannot receive the command's calls");
			if (is_command_exiting())
				pause();
			continue;
		}
		if (trap.notif.pid == last_caller) {
			serve_one(&trap);
			continue;
		}
		/* Or callers that run side by side end up on our processor. */
		ioctl(supervisor.listener, NOTIF_SET_FLAGS, 0UL);
		serve_one(&trap);
		ioctl(supervisor.listener, NOTIF_SET_FLAGS, NOTIF_SYNC_WAKE_UP);
		last_caller = trap.notif.pid;
	}
}

/* The child shares our descriptors until its exec, so a number is enough. */
static void
confine_command(int told)
{
	if (supervisor.ruleset != -1 &&
	    syscall(SYS_landlock_restrict_self, supervisor.ruleset, 0) == -1)
		supervisor_unable("Landlock");
	supervisor.listener = calls_trap();
	/* So that we can read the arguments of its first call. */
	if (prctl(PR_SET_DUMPABLE, 1, 0, 0, 0) == -1 ||
	    write(told, &supervisor.listener, sizeof(supervisor.listener)) ==
		-1)
		fatal("cannot reach the warden");
}

/* Otherwise every exec would be denied, or in audit mode nothing seen. */
static void
try_reading_command(void)
{
	pid_t copy;

	if (!trap_copy(&(struct trap){ .notif.pid = command },
		(uintptr_t)&command, &copy, sizeof(copy)) &&
	    errno != ESRCH)
		supervisor_unable("kernel.yama.ptrace_scope must be 0 or 1; "
				  "reading the command's memory");
}

void
supervisor_start(void)
{
	sigset_t all;
	int told[2];

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	/* Yama lets only an ancestor read a process's memory. */
	if (prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == -1 ||
	    pipe2(told, O_CLOEXEC) == -1 ||
	    (command = syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0)) ==
		-1)
		fatal("cannot start the command");
	if (command == 0) {
		confine_command(told[1]);
		return;
	}
	prctl(PR_SET_NAME, "picket-seccomp", 0, 0, 0);
	catch_signals();
	if (read(told[0], &supervisor.listener, sizeof(supervisor.listener)) ==
	    -1)
		fatal("cannot reach the command");
	try_reading_command();
	serve();
}
