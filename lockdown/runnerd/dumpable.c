/*
 * A process that is not dumpable leaves no core dump, and its own user can
 * neither trace it nor open its /proc/PID/mem and /proc/PID/fd. execve(2)
 * resets the flag, so steps do not inherit it, as they would a limit on core
 * files.
 *
 * Only the process itself can set the flag. So its next system call is replaced
 * with prctl(2) through ptrace(2), and is then made again.
 */
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#include <elf.h>
#include <errno.h>
#include <unistd.h>

#include "lockdown/runnerd/dumpable.h"

#define TIMEOUT_S     5
#define LAST_RESORT_S 60
#define SYSCALL_STOP  (SIGTRAP | 0x80)

/* Fails for a 32-bit process, whose registers have another size. */
static bool
transfer(int request, pid_t pid, long set, void *data, size_t size)
{
	struct iovec iov = { data, size };

	return ptrace(request, pid, set, &iov) == 0 && iov.iov_len == size;
}

static bool
set_registers(pid_t pid, struct user_regs_struct regs)
{
	return transfer(PTRACE_SETREGSET, pid, NT_PRSTATUS, &regs,
	    sizeof(regs));
}

#if defined(__x86_64__)
static bool
replace_call(pid_t pid, struct user_regs_struct regs, bool dumpable)
{
	regs.orig_rax = SYS_prctl;
	regs.rdi = PR_SET_DUMPABLE;
	regs.rsi = dumpable;
	return set_registers(pid, regs);
}

static bool
repeat_call(pid_t pid, struct user_regs_struct regs)
{
	regs.rax = regs.orig_rax;
	regs.rip -= 2; /* the size of "syscall" */
	return set_registers(pid, regs);
}
#elif defined(__aarch64__)
static bool
replace_call(pid_t pid, struct user_regs_struct regs, bool dumpable)
{
	int number = SYS_prctl;

	regs.regs[0] = PR_SET_DUMPABLE;
	regs.regs[1] = dumpable;
	return set_registers(pid, regs) &&
	    transfer(PTRACE_SETREGSET, pid, NT_ARM_SYSTEM_CALL, &number,
		sizeof(number));
}

static bool
repeat_call(pid_t pid, struct user_regs_struct regs)
{
	regs.pc -= 4; /* the size of "svc" */
	return set_registers(pid, regs);
}
#else
#error "only x86-64 and arm64 are supported"
#endif

/* Waits for the start or the end of a call, and passes signals on. */
static bool
wait_for_call(pid_t pid)
{
	int status;

	while (waitpid(pid, &status, __WALL) == pid && WIFSTOPPED(status)) {
		bool is_event = status >> 16 != 0;

		if (WSTOPSIG(status) == SYSCALL_STOP)
			return true;
		if (ptrace(PTRACE_SYSCALL, pid, 0L,
			is_event ? 0L : (long)WSTOPSIG(status)) == -1)
			break;
	}
	errno = ESRCH;
	return false;
}

/* A call that the process is blocked in is interrupted, and starts again. */
static bool
inject(const struct proc_id *process, bool dumpable)
{
	struct user_regs_struct regs;
	pid_t pid = process->pid;
	struct proc_id now;

	alarm(TIMEOUT_S);
	if (ptrace(PTRACE_SEIZE, pid, 0L, (long)PTRACE_O_TRACESYSGOOD) == -1)
		return false;
	errno = ESRCH;
	if (!proc_read_id(pid, &now) || !proc_is_same(&now, process) ||
	    ptrace(PTRACE_INTERRUPT, pid, 0L, 0L) == -1 || !wait_for_call(pid))
		return false;
	/* To give up with the registers changed could crash the process. */
	alarm(LAST_RESORT_S);
	errno = ENOEXEC;
	return transfer(PTRACE_GETREGSET, pid, NT_PRSTATUS, &regs,
		   sizeof(regs)) &&
	    replace_call(pid, regs, dumpable) &&
	    ptrace(PTRACE_SYSCALL, pid, 0L, 0L) == 0 && wait_for_call(pid) &&
	    repeat_call(pid, regs) && ptrace(PTRACE_DETACH, pid, 0L, 0L) == 0;
}

/* A child is the tracer, because its exit detaches it in every case. */
bool
dumpable_set(const struct proc_id *process, bool dumpable)
{
	pid_t tracer = fork();
	int status;

	if (tracer == 0)
		_exit(inject(process, dumpable) ? 0 : errno);
	if (tracer == -1 || waitpid(tracer, &status, 0) == -1)
		return false;
	errno = WIFEXITED(status) ? WEXITSTATUS(status) : ETIMEDOUT;
	return errno == 0;
}
