/* Changing a file's mode, owner, times or attributes counts as writing it. */
#include <sys/xattr.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "monitor/launch/warden/warden.h"

/* `handle` is a path in /proc that leads to the very object, even to a link. */
typedef int change_fn(const struct trap *, const char *handle);

static int
apply(const struct trap *t, int fd, change_fn *change)
{
	char handle[32];

	if (!t->decides || change == NULL)
		return TRAP_GO_ON;
	snprintf(handle, sizeof(handle), "/proc/self/fd/%d", fd);
	return change(t, handle) == -1 ? errno : 0;
}

static bool
names_descriptor(const struct trap *t)
{
	uint64_t path = trap_arg(t, t->call->at[0].path);
	char first;

	return t->call->at[0].folder != 0 &&
	    (path == 0 ||
		((trap_flags(t) & AT_EMPTY_PATH) &&
		    trap_copy(t, path, &first, 1) && first == '\0'));
}

/* A pipe, or a file that has been deleted, has no name for a rule to match. */
static int
open_if_nameless(const struct trap *t, int theirs)
{
	char link[64], target[16] = "";
	struct stat st;
	int fd;

	snprintf(link, sizeof(link), "/proc/%u/fd/%d", t->notif.pid, theirs);
	if ((fd = open(link, O_PATH | O_CLOEXEC)) == -1)
		return -1;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	if (fstat(fd, &st) == 0 && readlink(link, target, sizeof(target)) > 0 &&
	    (st.st_nlink == 0 || target[0] != '/'))
		return fd;
	close(fd);
	return -1;
}

static int
change_object(const struct trap *t, change_fn *change)
{
	int theirs = trap_arg(t, t->call->at[0].folder), fd, result;
	struct object o;

	if (!names_descriptor(t)) {
		result = trap_object(t, 0, trap_flags(t) & AT_SYMLINK_NOFOLLOW,
		    &o);
	} else if ((fd = open_if_nameless(t, theirs)) == -1) {
		result = trap_object_at(t, theirs, "", true, &o);
	} else {
		result = apply(t, fd, change);
		close(fd);
		return result;
	}
	if (result != 0)
		return result;
	if (!EXISTS(&o))
		result = ENOENT;
	else if (!verdict_permits(LIST_WRITE, o.pin.real,
		     ", by changing its attributes"))
		result = EACCES;
	else
		result = apply(t, o.pin.object, change);
	pin_drop(&o.pin);
	return result;
}

static int
change_mode(const struct trap *t, const char *handle)
{
	return chmod(handle, trap_arg(t, t->call->value));
}

static int
change_owner(const struct trap *t, const char *handle)
{
	return chown(handle, trap_arg(t, t->call->value),
	    trap_arg(t, t->call->value + 1));
}

static bool
read_name(const struct trap *t, char name[XATTR_NAME_MAX + 1])
{
	errno = trap_string(t, trap_arg(t, t->call->value), name,
	    XATTR_NAME_MAX + 1);
	return errno == 0;
}

static int
set_attribute(const struct trap *t, const char *handle)
{
	static char value[XATTR_SIZE_MAX];
	size_t size = trap_arg(t, t->call->value + 2);
	char name[XATTR_NAME_MAX + 1];

	if (!read_name(t, name))
		return -1;
	errno = E2BIG;
	if (size > sizeof(value) ||
	    !trap_copy(t, trap_arg(t, t->call->value + 1), value, size))
		return -1;
	return setxattr(handle, name, value, size,
	    trap_arg(t, t->call->value + 3));
}

static int
remove_attribute(const struct trap *t, const char *handle)
{
	char name[XATTR_NAME_MAX + 1];

	return read_name(t, name) ? removexattr(handle, name) : -1;
}

int
handle_chmod(struct trap *t)
{
	return change_object(t, change_mode);
}

int
handle_chown(struct trap *t)
{
	return change_object(t, change_owner);
}

/* Times come in six layouts and give no access, so the kernel sets them. */
int
handle_times(struct trap *t)
{
	return change_object(t, NULL);
}

int
handle_setxattr(struct trap *t)
{
	return change_object(t, set_attribute);
}

int
handle_removexattr(struct trap *t)
{
	return change_object(t, remove_attribute);
}
