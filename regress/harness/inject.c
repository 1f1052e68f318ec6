/*
 * usage: inject PID SYSCALL
 *
 * Makes a live process issue a system call, with -1 for every argument, in
 * place of its next wait for events. Prints "survived" or "killed by SIGNAL".
 */
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>

#include <err.h>
#include <errno.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__

static pid_t pid;

static void
trace(int request, void *data)
{
	if (ptrace(request, pid, NULL, data) == -1)
		err(1, "ptrace");
}

static void
await_stop(struct user_regs_struct *regs)
{
	int status;

	if (waitpid(pid, &status, 0) == -1)
		err(1, "waitpid");
	if (WIFEXITED(status))
		errx(1, "the process exited");
	if (WIFSIGNALED(status)) {
		printf("killed by SIG%s\n", sigabbrev_np(WTERMSIG(status)));
		exit(0);
	}
	trace(PTRACE_GETREGS, regs);
}

static int
entering_wait(const struct user_regs_struct *regs)
{
	return regs->rax == -(unsigned long long)ENOSYS &&
	    (regs->orig_rax == SYS_epoll_wait ||
		regs->orig_rax == SYS_epoll_pwait ||
		regs->orig_rax == SYS_epoll_pwait2);
}

int
main(int argc, char *argv[])
{
	struct user_regs_struct saved, regs;
	int number;

	if (argc != 3 || (number = seccomp_syscall_resolve_name(argv[2])) < 0)
		errx(2, "usage: inject PID SYSCALL");
	pid = (pid_t)strtol(argv[1], NULL, 10);

	trace(PTRACE_SEIZE, NULL);
	trace(PTRACE_INTERRUPT, NULL);
	for (await_stop(&saved); !entering_wait(&saved); await_stop(&saved))
		trace(PTRACE_SYSCALL, NULL);

	/* The filter sees the call as the tracer leaves it. */
	regs = saved;
	regs.orig_rax = number;
	regs.rdi = regs.rsi = regs.rdx = regs.r10 = regs.r8 = regs.r9 = -1ULL;
	trace(PTRACE_SETREGS, &regs);
	trace(PTRACE_SYSCALL, NULL);
	await_stop(&regs);

	/*
	 * A process that seccomp will kill still stops here, so wait until it
	 * is back in its event loop.
	 */
	saved.rax = -(unsigned long long)EINTR;
	trace(PTRACE_SETREGS, &saved);
	do {
		trace(PTRACE_SYSCALL, NULL);
		await_stop(&regs);
	} while (!entering_wait(&regs));
	trace(PTRACE_DETACH, NULL);
	puts("survived");
	return 0;
}

#else

int
main(void)
{
	errx(77, "only x86-64 is supported");
}

#endif
