/* Changing a file's mode, owner, times or attributes counts as writing it. */
#include <sys/xattr.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "launch/supervisor/supervisor.h"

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

static int
change_named(const struct trap *t, struct path_handle *o, change_fn *change)
{
	int result = EACCES;

	if (!EXISTS(o))
		result = ENOENT;
	else if (verdict_permits(LIST_WRITE, o->real,
		     ", by changing its attributes"))
		result = apply(t, o->object, change);
	path_handle_release(o);
	return result;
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
	    (st.st_nlink == 0 || target[0] != '/') && trap_waits(t))
		return fd;
	close(fd);
	return -1;
}

static int
change_descriptor(const struct trap *t, change_fn *change)
{
	char real[PATH_MAX] __attribute__((uninitialized));
	struct path_handle o __attribute__((uninitialized));
	int theirs = trap_folder(t, 0), fd, result;

	if ((result = trap_descriptor(t, theirs, real)) != 0)
		return result;
	if ((real[0] != '/' || strstr(real, " (deleted)") != NULL) &&
	    (fd = open_if_nameless(t, theirs)) != -1) {
		result = apply(t, fd, change);
		close(fd);
		return result;
	}
	if (real[0] != '/')
		return EBADF;
	if (change == NULL && verdict_effect(LIST_WRITE, real) == EFFECT_ALLOW)
		return TRAP_GO_ON;
	result = trap_pin(t, real, LINK_KEPT, &o);
	return result != 0 ? result : change_named(t, &o, change);
}

static int
change_object(const struct trap *t, change_fn *change)
{
	struct path_handle o __attribute__((uninitialized));
	int result;

	if (names_descriptor(t))
		return change_descriptor(t, change);
	result = trap_object(t, 0, trap_last_link(t), &o);
	return result != 0 ? result : change_named(t, &o, change);
}

static int
change_mode(const struct trap *t, const char *handle)
{
	return chmod(handle, trap_arg(t, t->call->value));
}

/* A 32-bit program's oldest calls take ids of 16 bits. */
static id_t
id_at(const struct trap *t, unsigned place)
{
	id_t id = trap_arg(t, place);

	if (!t->narrow || !t->call->short_ids)
		return id;
	return (uint16_t)id == UINT16_MAX ? (id_t)-1 : (uint16_t)id;
}

static int
change_owner(const struct trap *t, const char *handle)
{
	return chown(handle, id_at(t, t->call->value),
	    id_at(t, t->call->value + 1));
}

static bool
read_name(const struct trap *t, char name[XATTR_NAME_MAX + 1])
{
	errno = trap_string(t, trap_arg(t, t->call->value), name,
	    XATTR_NAME_MAX + 1);
	if (errno == ENAMETOOLONG)
		errno = ERANGE;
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

/* Times and flags have many layouts and give no access, so they go on. */
int
handle_harmless(struct trap *t)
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
