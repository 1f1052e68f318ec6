/* Opening, truncating and creating, on the command's behalf. */
#include <sys/syscall.h>
#include <sys/time.h>

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/openat2.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "launch/supervisor/supervisor.h"

/* How often one who waits at a FIFO sees whether the caller still does. */
#define ASIDE_CHECK_US 50000

static const struct trap *aside;

/* What these open depends on who opens them, so it must be the caller. */
static bool
is_personal(const struct path_handle *o, unsigned lists)
{
	if (S_ISCHR(o->st.st_mode))
		return true;
	return real_within(o->real, "/proc") &&
	    (!(lists & 1 << LIST_READ) || rights_cover(LIST_READ, "/proc")) &&
	    (!(lists & 1 << LIST_WRITE) || rights_cover(LIST_WRITE, "/proc"));
}

static int
open_for(const struct trap *t, const struct path_handle *o, int flags,
    mode_t mode, bool asked)
{
	if (flags & O_CREAT)
		trap_take_umask(t);
	flags |= O_NOCTTY;
	return trap_give(t,
	    asked ? path_handle_open(o, flags, mode) :
		    openat(o->parent, o->name, flags | O_NOFOLLOW | O_CLOEXEC,
			mode),
	    flags);
}

/* Left waiting, we would take what is meant for the FIFO's next reader. */
static void
end_with_caller(int signo)
{
	if (!trap_waits(aside))
		_exit(0);
}

/* A FIFO opens only when its other end does, which may also need us. */
static int
open_aside(const struct trap *t, const struct path_handle *o, int flags)
{
	struct sigaction action = { .sa_handler = end_with_caller,
		.sa_flags = SA_RESTART };
	struct timeval step = { 0, ASIDE_CHECK_US };
	pid_t pid = fork();
	sigset_t others;

	if (pid == 0) {
		aside = t;
		sigaction(SIGALRM, &action, NULL);
		sigfillset(&others);
		sigdelset(&others, SIGALRM);
		sigprocmask(SIG_SETMASK, &others, NULL);
		setitimer(ITIMER_REAL, &(struct itimerval){ step, step }, NULL);
		trap_answer(t, open_for(t, o, flags, 0, true));
		_exit(0);
	}
	return pid == -1 ? errno : TRAP_ANSWERED;
}

static int
open_object(const struct trap *t, const struct path_handle *o, int flags,
    mode_t mode)
{
	unsigned lists = fence_open_lists(flags);
	enum effect effects[2] = { EFFECT_ALLOW, EFFECT_ALLOW };
	bool asked;
	int result;

	if ((result = path_handle_open_error(o, flags)) != 0)
		return result;
	if (held_for(lists, o->real))
		return TRAP_GO_ON;
	for (size_t i = LIST_READ; i <= LIST_WRITE; i++) {
		if (lists & 1 << i)
			effects[i] = verdict_effect(i, o->real);
		if (effects[i] == EFFECT_DENY)
			return verdict_permits(i, o->real, "") ? 0 : EACCES;
	}
	for (size_t i = LIST_READ; i <= LIST_WRITE; i++) {
		if (effects[i] == EFFECT_ASK &&
		    !verdict_permits(i, o->real, ""))
			return EACCES;
	}
	asked = effects[LIST_READ] == EFFECT_ASK ||
	    effects[LIST_WRITE] == EFFECT_ASK;
	if (!t->decides || (!asked && is_personal(o, lists)))
		return TRAP_GO_ON;
	if (S_ISFIFO(o->st.st_mode) || S_ISCHR(o->st.st_mode))
		return open_aside(t, o, flags);
	return open_for(t, o, flags, mode, asked);
}

/*
 * Most opens cross no link, and are of nothing that exists or of what Landlock
 * holds. One look-up shows that: with O_DIRECTORY, a file costs no descriptor.
 * Returns 0 for any other open.
 */
static int
settle_routine(struct trap *t, const char *path, const char *whole, int flags)
{
	char clean[PATH_MAX] __attribute__((uninitialized));
	int fd = real_open(whole, O_PATH | O_DIRECTORY, 0);
	bool missing = fd == -1 && errno == ENOENT && !(flags & O_CREAT);
	const char *real;

	if (fd == -1 && errno != ENOENT && errno != ENOTDIR)
		return 0;
	close_quietly(fd);
	/* The kernel need not look again if it would start where we did. */
	if (missing && path[0] == '/' && supervisor.ruleset != -1) {
		t->decides = true;
		return ENOENT;
	}
	real = fence_clean(supervisor.fence, whole, clean);
	if (real != NULL && held_for(fence_open_lists(flags), real))
		return TRAP_GO_ON;
	return missing ? ENOENT : 0;
}

static int
open_whole(const struct trap *t, const char *whole, const struct open_how *how)
{
	struct path_handle o __attribute__((uninitialized));
	int result = trap_pin(t, whole, open_last_link(how->flags), &o);

	if (how->resolve & o.walk.crossed)
		result = ELOOP;
	else if ((result != 0 ||
		     (!EXISTS(&o) && real_within(o.real, "/proc"))) &&
	    (o.walk.crossed & RESOLVE_NO_MAGICLINKS))
		result = TRAP_GO_ON; /* /dev/fd/N may be a pipe, or deleted */
	else if (result != 0)
		result = trap_unreached(result);
	else
		result = open_object(t, &o, how->flags, how->mode);
	path_handle_release(&o);
	return result;
}

static int
open_path(struct trap *t, const struct open_how *how)
{
	const uint64_t understood = RESOLVE_NO_SYMLINKS | RESOLVE_NO_MAGICLINKS;
	char path[PATH_MAX] __attribute__((uninitialized));
	char whole[PATH_MAX] __attribute__((uninitialized));
	int flags = how->flags, result;

	if (flags & O_PATH)
		return TRAP_GO_ON;
	/* Such a file has no name to judge, and programs do without. */
	if ((flags & O_TMPFILE) == O_TMPFILE) {
		t->decides = supervisor.decides & DUTY_MOVE;
		return EOPNOTSUPP;
	}
	t->decides = supervisor.decides & fence_open_lists(flags);
	if ((how->resolve & RESOLVE_IN_ROOT) ||
	    (t->decides &&
		((how->resolve & ~understood) || how->flags > UINT32_MAX)))
		return ENOSYS;
	if (trap_string(t, trap_arg(t, t->call->at[0].path), path,
		sizeof(path)) != 0 ||
	    path[0] == '\0' ||
	    trap_absolute(t, trap_folder(t, 0), path, whole) != 0)
		return TRAP_GO_ON;
	if (how->resolve == 0 &&
	    (result = settle_routine(t, path, whole, flags)) != 0)
		return result;
	return open_whole(t, whole, how);
}

int
handle_open(struct trap *t)
{
	return open_path(t,
	    &(struct open_how){ .flags = (unsigned)trap_flags(t),
		.mode = trap_arg(t, t->call->value) });
}

int
handle_openat2(struct trap *t)
{
	struct open_how how;

	if (trap_arg(t, t->call->value + 1) != sizeof(how) ||
	    !trap_copy(t, trap_arg(t, t->call->value), &how, sizeof(how)))
		return TRAP_GO_ON;
	/* The kernel checks these before it looks at the path. */
	if (syscall(SYS_openat2, -1, "", &how, sizeof(how)) == -1 &&
	    errno == EINVAL)
		return TRAP_GO_ON;
	return open_path(t, &how);
}

static off_t
length_of(const struct trap *t)
{
	/* ARM passes a pair of registers from an even one. */
	unsigned low = t->notif.data.arch == AUDIT_ARCH_ARM ? 3 : 2;

	if (!t->narrow)
		return trap_arg(t, 2);
	if (strcmp(t->call->name, "truncate") == 0)
		return (int32_t)trap_arg(t, 2);
	return trap_arg(t, low) | trap_arg(t, low + 1) << 32;
}

int
handle_truncate(struct trap *t)
{
	struct path_handle o;
	int fd, result = trap_object(t, 0, LINK_FOLLOWED, &o);

	if (result != 0)
		return result;
	if (!EXISTS(&o)) {
		result = ENOENT;
	} else if (!S_ISREG(o.st.st_mode)) {
		result = IS_FOLDER(&o) ? EISDIR : EINVAL;
	} else if (!verdict_permits(LIST_WRITE, o.real, "")) {
		result = EACCES;
	} else if (t->decides) {
		fd = path_handle_open(&o, O_WRONLY | O_NONBLOCK, 0);
		result = fd == -1 || ftruncate(fd, length_of(t)) == -1 ? errno :
									 0;
		close_quietly(fd);
	}
	path_handle_release(&o);
	return result;
}

static int
create(const struct trap *t,
    int (*make)(const struct trap *, const struct path_handle *))
{
	struct path_handle o;
	int result = trap_object(t, 0, LINK_NAMED, &o);

	if (result != 0)
		return trap_unreached(result);
	if (EXISTS(&o)) {
		result = EEXIST;
	} else if (o.walk.slash && t->call->handle != handle_mkdir) {
		result = ENOENT;
	} else if (held_for(DUTY_WRITE, o.real)) {
		result = TRAP_GO_ON;
	} else if (!verdict_permits(LIST_WRITE, o.real, "")) {
		result = EACCES;
	} else if (t->decides) {
		trap_take_umask(t);
		result = make(t, &o) == -1 ? errno : 0;
	}
	path_handle_release(&o);
	return result;
}

static int
make_folder(const struct trap *t, const struct path_handle *handle)
{
	return mkdirat(handle->parent, handle->name,
	    trap_arg(t, t->call->value));
}

/* The user may make no device, so its number does not matter. */
static int
make_node(const struct trap *t, const struct path_handle *handle)
{
	return mknodat(handle->parent, handle->name,
	    trap_arg(t, t->call->value), 1);
}

static int
make_link(const struct trap *t, const struct path_handle *handle)
{
	char target[PATH_MAX];

	if ((errno = trap_string(t, trap_arg(t, t->call->value), target,
		 sizeof(target))) != 0)
		return -1;
	return symlinkat(target, handle->parent, handle->name);
}

int
handle_mkdir(struct trap *t)
{
	return create(t, make_folder);
}

int
handle_mknod(struct trap *t)
{
	return create(t, make_node);
}

int
handle_symlink(struct trap *t)
{
	return create(t, make_link);
}
