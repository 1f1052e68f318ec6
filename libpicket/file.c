/* Guarded open, read, write and delete. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/policy/fence_bind.h"
#include "libpicket/private.h"
#include "common/path.h"

static int
settle(const struct picket *p, enum fence_list list, const char *real,
    struct decision d, struct picket_error *error)
{
	static const enum picket_action actions[] = { PICKET_READ, PICKET_WRITE,
		PICKET_DELETE };
	struct picket_request r = { .action = actions[list], .target = real };

	return request_settle(p, &r, d, error);
}

/*
 * Judges the real path by each of the lists, and pins the object before anyone
 * is asked. A denial comes before any error that would tell what exists.
 */
static int
admit(const struct picket *p, const char *path, enum last_link last,
    unsigned lists, struct pin *pin, struct picket_error *error)
{
	struct decision d[LIST_DELETE + 1] = { 0 };
	char whole[PATH_MAX];
	int result = 0, missing;

	if (!fence_anchor(p->fence, path, whole))
		return error_io(error, "resolve", path);
	pin->walk = (struct walk){ .last = last };
	errno = missing = pin_take(pin, whole);
	if (pin->real[0] == '\0')
		return error_io(error, "resolve", path);
	for (size_t i = 0; result == 0 && i < nitems(d); i++) {
		if (lists & 1 << i)
			d[i] = fence_decide_path(p->fence, i, pin->real);
		if (d[i].effect == EFFECT_DENY)
			result = settle(p, i, pin->real, d[i], error);
	}
	if (result == 0 && missing != 0)
		return error_io(error, "reach", pin->real);
	for (size_t i = 0; result == 0 && i < nitems(d); i++)
		result = settle(p, i, pin->real, d[i], error);
	if (result == -1)
		pin_drop(pin);
	return result;
}

/* Most paths are allowed and have no link, and then one call does it all. */
static int
open_directly(const struct fence *f, const char *path, int flags, mode_t mode)
{
	char clean[PATH_MAX] __attribute__((uninitialized));
	size_t len = strlen(path);
	/* Cleaning would lose what a slash or a dot at the end demands. */
	bool allowed = len > 0 && path[len - 1] != '/' &&
	    path[len - 1] != '.' && strstr(path, "..") == NULL &&
	    (path = fence_clean(f, path, clean)) != NULL;

	for (size_t i = LIST_READ; allowed && i <= LIST_WRITE; i++)
		allowed = !(fence_open_lists(flags) & 1 << i) ||
		    fence_decide_path(f, i, path).effect == EFFECT_ALLOW;
	if (allowed)
		return real_open(path, flags, mode);
	errno = ELOOP;
	return -1;
}

static int
open_pinned(const struct picket *p, const char *path, int flags, mode_t mode,
    struct picket_error *error)
{
	struct pin pin;
	int fd;

	if (admit(p, path, open_last_link(flags), fence_open_lists(flags), &pin,
		error) == -1)
		return -1;
	fd = pin_open(&pin, flags, mode);
	pin_drop(&pin);
	return fd != -1 ? fd : error_io(error, "open", pin.real);
}

int
picket_open(const struct picket *p, const char *path, int flags, mode_t mode,
    struct picket_error *error)
{
	int fd;

	/* open(2) ignores the others, where openat2(2) would refuse them. */
	if (flags & O_PATH)
		flags &= O_PATH | O_DIRECTORY | O_NOFOLLOW;
	if ((flags & O_TMPFILE) == O_TMPFILE) {
		errno = EOPNOTSUPP;
		return error_io(error, "judge a nameless file in", path);
	}
	if ((fd = open_directly(p->fence, path, flags, mode)) != -1)
		return fd;
	if (errno != ELOOP)
		return error_io(error, "open", path);
	return open_pinned(p, path, flags, mode, error);
}

int
picket_read(const struct picket *p, const char *path, char **data, size_t *size,
    struct picket_error *error)
{
	int fd = picket_open(p, path, O_RDONLY | O_NOCTTY, 0, error);

	if (fd == -1)
		return -1;
	return read_all(fd, SSIZE_MAX, data, size) ?
	    0 :
	    error_io(error, "read", path);
}

int
picket_write(const struct picket *p, const char *path, const void *data,
    size_t size, struct picket_error *error)
{
	int fd = picket_open(p, path, O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY,
	    0666, error);
	ssize_t put;

	if (fd == -1)
		return -1;
	for (const char *at = data; size > 0; at += put, size -= put) {
		if ((put = TEMP_FAILURE_RETRY(write(fd, at, size))) == -1) {
			close_quietly(fd);
			return error_io(error, "write", path);
		}
	}
	return close(fd) == 0 ? 0 : error_io(error, "write", path);
}

int
picket_delete(const struct picket *p, const char *path,
    struct picket_error *error)
{
	struct pin pin = { .name = "" };
	bool folder, gone;

	if (admit(p, path, LINK_NAMED, 1 << LIST_DELETE, &pin, error) == -1)
		return -1;
	folder = S_ISDIR(pin.st.st_mode);
	gone = (errno = pin_removal_error(&pin, folder)) == 0 &&
	    pin_holds(&pin) &&
	    unlinkat(pin.parent, pin.name, folder ? AT_REMOVEDIR : 0) == 0;
	pin_drop(&pin);
	return gone ? 0 : error_io(error, "delete", pin.real);
}
