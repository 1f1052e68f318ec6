/* Opening, truncating and creating, on the command's behalf. */
#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <unistd.h>

#include "monitor/launch/warden/warden.h"

/*
 * Most reads are of the system's files, of nothing that exists, or of a folder
 * that Landlock holds. The kernel does those right by itself.
 */
static bool
is_routine(const struct trap *t, int folder, const char *path)
{
	char whole[PATH_MAX] __attribute__((uninitialized));
	char clean[PATH_MAX] __attribute__((uninitialized));
	const char *real;
	int fd;

	if (trap_absolute(t, folder, path, whole) != 0 ||
	    (real = fence_clean(warden.fence, whole, clean)) == NULL)
		return false;
	if (real_within(real, "/usr") && held_has(real))
		return true;
	if ((fd = real_open(whole, O_PATH, 0)) == -1)
		return errno == ENOENT;
	close(fd);
	return held_has(real);
}

/* What these open depends on who opens them, so it must be the caller. */
static bool
is_personal(const struct object *o, unsigned lists)
{
	if (S_ISCHR(o->pin.st.st_mode))
		return true;
	return real_within(o->pin.real, "/proc") &&
	    (!(lists & 1 << LIST_READ) || rights_cover(LIST_READ, "/proc")) &&
	    (!(lists & 1 << LIST_WRITE) || rights_cover(LIST_WRITE, "/proc"));
}

static int
open_for(const struct trap *t, const struct object *o, int flags, mode_t mode,
    bool asked)
{
	const struct pin *pin = &o->pin;

	if (!EXISTS(o))
		trap_take_umask(t);
	flags |= O_NOCTTY;
	return trap_give(t,
	    asked ? pin_open(pin, flags, mode) :
		    openat(pin->parent, pin->name,
			flags | O_NOFOLLOW | O_CLOEXEC, mode),
	    flags);
}

/* A FIFO opens only when its other end does, which may also need us. */
static int
open_aside(const struct trap *t, const struct object *o, int flags)
{
	pid_t pid = fork();

	if (pid == 0) {
		trap_answer(t, open_for(t, o, flags, 0, true));
		_exit(0);
	}
	return pid == -1 ? errno : TRAP_ANSWERED;
}

static int
open_object(const struct trap *t, const struct object *o, int flags,
    mode_t mode)
{
	unsigned lists = fence_open_lists(flags);
	enum effect effects[2] = { EFFECT_ALLOW, EFFECT_ALLOW };
	bool asked;

	/* The kernel says ENOENT, or opens a pipe that /dev/fd stands for. */
	if (!EXISTS(o) &&
	    (!(flags & O_CREAT) || o->slash ||
		real_within(o->pin.real, "/proc")))
		return TRAP_GO_ON;
	if (EXISTS(o) && (flags & O_CREAT) && (flags & O_EXCL))
		return EEXIST;
	if (S_ISLNK(o->pin.st.st_mode) ||
	    (!IS_FOLDER(o) && (o->slash || (flags & O_DIRECTORY))))
		return TRAP_GO_ON;
	for (size_t i = LIST_READ; i <= LIST_WRITE; i++) {
		if (lists & 1 << i)
			effects[i] = verdict_effect(i, o->pin.real);
		if (effects[i] == EFFECT_DENY)
			return verdict_permits(i, o->pin.real, "") ? 0 : EACCES;
	}
	for (size_t i = LIST_READ; i <= LIST_WRITE; i++) {
		if (effects[i] == EFFECT_ASK &&
		    !verdict_permits(i, o->pin.real, ""))
			return EACCES;
	}
	asked = effects[LIST_READ] == EFFECT_ASK ||
	    effects[LIST_WRITE] == EFFECT_ASK;
	if (!t->decides || (!asked && is_personal(o, lists)))
		return TRAP_GO_ON;
	if (S_ISFIFO(o->pin.st.st_mode) || S_ISCHR(o->pin.st.st_mode))
		return open_aside(t, o, flags);
	return open_for(t, o, flags, mode, asked);
}

/* Whatever goes wrong before the verdict, the kernel can say it better. */
static int
open_path(struct trap *t, int flags, mode_t mode, uint64_t resolve)
{
	bool reads_only = fence_open_lists(flags) == 1 << LIST_READ;
	int folder = trap_folder(t, 0);
	char path[PATH_MAX] __attribute__((uninitialized));
	struct object o __attribute__((uninitialized));
	int result;

	t->decides = warden.decides & (reads_only ? DUTY_READ : DUTY_CHANGE);
	if (flags & O_PATH)
		return TRAP_GO_ON;
	/* Such a file has no name to judge, and programs do without. */
	if ((flags & O_TMPFILE) == O_TMPFILE)
		return EOPNOTSUPP;
	if (resolve & ~(uint64_t)(RESOLVE_NO_SYMLINKS | RESOLVE_NO_MAGICLINKS))
		return ENOSYS;
	if (trap_string(t, trap_arg(t, t->call->at[0].path), path,
		sizeof(path)) != 0 ||
	    path[0] == '\0' || (reads_only && is_routine(t, folder, path)) ||
	    trap_object_at(t, folder, path, open_keeps_last(flags), &o) != 0)
		return TRAP_GO_ON;
	result = o.linked && (resolve & RESOLVE_NO_SYMLINKS) ?
	    ELOOP :
	    open_object(t, &o, flags, mode);
	pin_drop(&o.pin);
	return result;
}

int
handle_open(struct trap *t)
{
	return open_path(t, trap_flags(t), trap_arg(t, t->call->value), 0);
}

int
handle_openat2(struct trap *t)
{
	struct open_how how;

	if (trap_arg(t, t->call->value + 1) != sizeof(how) ||
	    !trap_copy(t, trap_arg(t, t->call->value), &how, sizeof(how)))
		return TRAP_GO_ON;
	return open_path(t, how.flags, how.mode, how.resolve);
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
	struct object o;
	int fd, result = trap_object(t, 0, false, &o);

	if (result != 0)
		return result;
	if (!EXISTS(&o)) {
		result = ENOENT;
	} else if (!S_ISREG(o.pin.st.st_mode)) {
		result = IS_FOLDER(&o) ? EISDIR : EINVAL;
	} else if (!verdict_permits(LIST_WRITE, o.pin.real, "")) {
		result = EACCES;
	} else if (t->decides) {
		fd = pin_open(&o.pin, O_WRONLY | O_NONBLOCK, 0);
		result = fd == -1 || ftruncate(fd, length_of(t)) == -1 ? errno :
									 0;
		close_quietly(fd);
	}
	pin_drop(&o.pin);
	return result;
}

static int
create(const struct trap *t,
    int (*make)(const struct trap *, const struct pin *))
{
	struct object o;
	int result = 0;

	if (trap_object(t, 0, true, &o) != 0)
		return TRAP_GO_ON;
	if (EXISTS(&o)) {
		result = EEXIST;
	} else if (!verdict_permits(LIST_WRITE, o.pin.real, "")) {
		result = EACCES;
	} else if (t->decides) {
		trap_take_umask(t);
		result = make(t, &o.pin) == -1 ? errno : 0;
	}
	pin_drop(&o.pin);
	return result;
}

static int
make_folder(const struct trap *t, const struct pin *pin)
{
	return mkdirat(pin->parent, pin->name, trap_arg(t, t->call->value));
}

/* The user may make no device, so its number does not matter. */
static int
make_node(const struct trap *t, const struct pin *pin)
{
	return mknodat(pin->parent, pin->name, trap_arg(t, t->call->value), 1);
}

static int
make_link(const struct trap *t, const struct pin *pin)
{
	char target[PATH_MAX];

	if ((errno = trap_string(t, trap_arg(t, t->call->value), target,
		 sizeof(target))) != 0)
		return -1;
	return symlinkat(target, pin->parent, pin->name);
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
