/* The system calls that name files, and the filter that traps them. */
#include <sys/syscall.h>

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <seccomp.h>
#include <unistd.h>

#include "monitor/launch/warden/warden.h"

#define ARCHES 2
#define LOW_WORD(place) \
	(offsetof(struct seccomp_data, args) + sizeof(uint64_t) * ((place)-1))
#define ERROR(errnum) (SECCOMP_RET_ERRNO | (errnum))

/* clang-format off */
#define OPEN	handle_open, DUTY_READ | DUTY_CHANGE
#define CHANGE(handler)	   handle_##handler, DUTY_CHANGE
#define ATTRIBUTE(handler) handle_##handler, DUTY_ATTRIBUTE
#define PATH(path)	   .at = { { 0, path } }
#define AT		   .at = { { 1, 2 } }
#define FD		   .at = { { 1, 0 } }
#define LINK		   PATH(1), .implied = AT_SYMLINK_NOFOLLOW

static const struct call calls[] = {
	{ "openat", OPEN, AT, .flags = 3, .value = 4 },
	{ "open", OPEN, PATH(1), .flags = 2, .value = 3 },
	{ "openat2", handle_openat2, DUTY_READ | DUTY_CHANGE, AT, .value = 3 },
	{ "creat", CHANGE(open), PATH(1), .value = 2,
	    .implied = O_WRONLY | O_CREAT | O_TRUNC },
	{ "execve", handle_execute, DUTY_EXECUTE, PATH(1), .value = 2 },
	{ "execveat", handle_execute, DUTY_EXECUTE, AT, .flags = 5, .value = 3 },
	{ "truncate", handle_truncate, DUTY_TRUNCATE, PATH(1), .value = 2 },
	{ "truncate64", handle_truncate, DUTY_TRUNCATE, PATH(1), .value = 2 },
	{ "mkdir", CHANGE(mkdir), PATH(1), .value = 2 },
	{ "mkdirat", CHANGE(mkdir), AT, .value = 3 },
	{ "mknod", CHANGE(mknod), PATH(1), .value = 2 },
	{ "mknodat", CHANGE(mknod), AT, .value = 3 },
	{ "symlink", CHANGE(symlink), PATH(2), .value = 1 },
	{ "symlinkat", CHANGE(symlink), .at = { { 2, 3 } }, .value = 1 },
	{ "unlink", CHANGE(remove), PATH(1) },
	{ "unlinkat", CHANGE(remove), AT, .flags = 3 },
	{ "rmdir", CHANGE(remove), PATH(1), .implied = AT_REMOVEDIR },
	{ "rename", CHANGE(rename), .at = { { 0, 1 }, { 0, 2 } } },
	{ "renameat", CHANGE(rename), .at = { { 1, 2 }, { 3, 4 } } },
	{ "renameat2", CHANGE(rename), .at = { { 1, 2 }, { 3, 4 } }, .flags = 5 },
	{ "link", CHANGE(link), .at = { { 0, 1 }, { 0, 2 } } },
	{ "linkat", CHANGE(link), .at = { { 1, 2 }, { 3, 4 } }, .flags = 5 },
	{ "chmod", ATTRIBUTE(chmod), PATH(1), .value = 2 },
	{ "fchmod", ATTRIBUTE(chmod), FD, .value = 2 },
	{ "fchmodat", ATTRIBUTE(chmod), AT, .value = 3 },
	{ "fchmodat2", ATTRIBUTE(chmod), AT, .flags = 4, .value = 3, .number = 452 },
	{ "chown", ATTRIBUTE(chown), PATH(1), .value = 2 },
	{ "chown32", ATTRIBUTE(chown), PATH(1), .value = 2 },
	{ "lchown", ATTRIBUTE(chown), LINK, .value = 2 },
	{ "lchown32", ATTRIBUTE(chown), LINK, .value = 2 },
	{ "fchown", ATTRIBUTE(chown), FD, .value = 2 },
	{ "fchown32", ATTRIBUTE(chown), FD, .value = 2 },
	{ "fchownat", ATTRIBUTE(chown), AT, .flags = 5, .value = 3 },
	{ "utime", ATTRIBUTE(times), PATH(1) },
	{ "utimes", ATTRIBUTE(times), PATH(1) },
	{ "futimesat", ATTRIBUTE(times), AT },
	{ "utimensat", ATTRIBUTE(times), AT, .flags = 4 },
	{ "utimensat_time64", ATTRIBUTE(times), AT, .flags = 4 },
	{ "setxattr", ATTRIBUTE(setxattr), PATH(1), .value = 2 },
	{ "lsetxattr", ATTRIBUTE(setxattr), LINK, .value = 2 },
	{ "fsetxattr", ATTRIBUTE(setxattr), FD, .value = 2 },
	{ "removexattr", ATTRIBUTE(removexattr), PATH(1), .value = 2 },
	{ "lremovexattr", ATTRIBUTE(removexattr), LINK, .value = 2 },
	{ "fremovexattr", ATTRIBUTE(removexattr), FD, .value = 2 },
	/* Without a handler, a call is not there, and libraries use an older one. */
	{ "setxattrat", NULL, DUTY_ATTRIBUTE, .number = 463 },
	{ "removexattrat", NULL, DUTY_ATTRIBUTE, .number = 466 },
	{ "file_setattr", NULL, DUTY_ATTRIBUTE, .number = 469 },
	/* The warden would resolve paths from another root than the caller. */
	{ "chroot", .duty = DUTY_ATTRIBUTE },
};
/* clang-format on */

static struct sock_filter program[ARCHES * (2 * nitems(calls) + 24)];
static unsigned short length;

/* picket-launch's own filter kills a program of any other. */
static uint32_t
arch_of(size_t i)
{
	if (i == 0)
		return seccomp_arch_native();
	return seccomp_arch_native() == SCMP_ARCH_X86_64 ? SCMP_ARCH_X86 :
							   SCMP_ARCH_ARM;
}

/* Negative if that architecture lacks the call. */
static int
number_of(size_t arch, size_t call)
{
	static int numbers[ARCHES][nitems(calls)];
	int *number = &numbers[arch][call];

	if (calls[call].number != 0)
		return calls[call].number;
	if (*number == 0)
		*number = seccomp_syscall_resolve_name_arch(arch_of(arch),
		    calls[call].name);
	return *number;
}

bool
calls_identify(struct trap *trap)
{
	trap->narrow = trap->notif.data.arch != arch_of(0);
	for (size_t i = 0; i < nitems(calls); i++) {
		trap->call = &calls[i];
		if (number_of(trap->narrow, i) == trap->notif.data.nr)
			return calls[i].handle != NULL;
	}
	return false;
}

static void
emit(uint16_t code, uint32_t k, uint8_t if_true, uint8_t if_false)
{
	program[length++] = (struct sock_filter){ code, if_true, if_false, k };
}

static uint32_t
action_for(unsigned duty)
{
	return warden.traps & duty ? SECCOMP_RET_USER_NOTIF : SECCOMP_RET_ALLOW;
}

/* Before its third version, Landlock lets a file that is read be truncated. */
static bool
truncation_is_open(void)
{
	return warden.ruleset != -1 && warden.abi < 3;
}

/* The flags are in a register, so the filter can tell reads from changes. */
static void
emit_open(const struct call *call)
{
	emit(BPF_LD | BPF_W | BPF_ABS, LOW_WORD(call->flags), 0, 0);
	emit(BPF_JMP | BPF_JSET, O_PATH, 0, 1);
	emit(BPF_RET, SECCOMP_RET_ALLOW, 0, 0);
	emit(BPF_JMP | BPF_JSET, O_ACCMODE | O_CREAT | O_TRUNC, 1, 0);
	emit(BPF_RET, action_for(DUTY_READ), 0, 0);
	if (truncation_is_open()) {
		emit(BPF_ALU | BPF_AND, O_ACCMODE | O_TRUNC, 0, 0);
		emit(BPF_JMP | BPF_JEQ, O_RDONLY | O_TRUNC, 1, 0);
		emit(BPF_JMP | BPF_JEQ, O_ACCMODE | O_TRUNC, 0, 1);
		emit(BPF_RET, ERROR(EACCES), 0, 0);
	}
	emit(BPF_RET, action_for(DUTY_CHANGE), 0, 0);
}

static void
emit_call(const struct call *call, int number)
{
	size_t test = length;

	emit(BPF_JMP | BPF_JEQ, number, 0, 0);
	if (call->handle == NULL)
		emit(BPF_RET,
		    warden.ruleset == -1 ? SECCOMP_RET_ALLOW : ERROR(ENOSYS), 0,
		    0);
	else if (call->handle == handle_openat2 && truncation_is_open())
		emit(BPF_RET, ERROR(ENOSYS), 0, 0);
	else if (call->handle == handle_open && call->flags != 0)
		emit_open(call);
	else
		emit(BPF_RET, action_for(call->duty), 0, 0);
	program[test].jf = length - test - 1;
}

/* By hand, since libseccomp knows neither the flag nor the newest calls. */
int
calls_trap(void)
{
	int listener;

	for (size_t arch = 0; arch < ARCHES; arch++) {
		size_t test = length + 1;

		emit(BPF_LD | BPF_W | BPF_ABS,
		    offsetof(struct seccomp_data, arch), 0, 0);
		emit(BPF_JMP | BPF_JEQ, arch_of(arch), 0, 0);
		emit(BPF_LD | BPF_W | BPF_ABS,
		    offsetof(struct seccomp_data, nr), 0, 0);
		for (size_t i = 0; i < nitems(calls); i++) {
			if (number_of(arch, i) >= 0)
				emit_call(&calls[i], number_of(arch, i));
		}
		emit(BPF_RET, SECCOMP_RET_ALLOW, 0, 0);
		program[test].jf = length - test - 1;
	}
	emit(BPF_RET, SECCOMP_RET_KILL_PROCESS, 0, 0);
	listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
	    SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW |
		SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV,
	    &(struct sock_fprog){ length, program });
	if (listener == -1)
		fatal("%s:%u: cannot be enforced: seccomp notification",
		    self.plan->fence.name, fence_confines(warden.fence));
	return listener;
}
