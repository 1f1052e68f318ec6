/* picket_open(3), and the functions that read, write and delete a file. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/policy/fence_bind.h"
#include "common/policy/fence_hide.h"
#include "libpicket/private.h"
#include "common/path_handle.h"

static int
authorize_path(const struct picket *p, enum fence_list list, const char *real,
    struct decision d, struct picket_error *error)
{
	static const enum picket_action actions[] = { PICKET_READ, PICKET_WRITE,
		PICKET_DELETE };
	struct picket_request r = { .action = actions[list], .target = real };

	return request_authorize(p, &r, d, error);
}

/*
 * Acquires an O_PATH handle for the path, and checks its real path against each
 * of the lists. The handle comes first, so that the object cannot be swapped
 * while the approver runs. A denial is reported in preference to ENOENT, which
 * would reveal what exists. Returns 0, -1, or 1 for a read of a hidden file.
 */
static int
acquire_authorized(const struct picket *p, const char *path,
    enum last_link last, unsigned lists, struct path_handle *handle,
    struct picket_error *error)
{
	struct decision d[LIST_DELETE + 1] = { 0 };
	char whole[PATH_MAX];
	int result = 0, lookup_error;

	if (!fence_anchor(p->fence, path, whole))
		return error_io(error, "resolve", path);
	handle->walk = (struct walk){ .last = last };
	errno = lookup_error = path_handle_acquire(handle, whole);
	if (handle->real[0] == '\0')
		return error_io(error, "resolve", path);
	if (lists == 1 << LIST_READ &&
	    fence_looks_empty(p->fence, handle->real))
		return (errno = lookup_error) == 0 ?
		    1 :
		    error_io(error, "reach", handle->real);
	for (size_t i = 0; result == 0 && i < nitems(d); i++) {
		if (lists & 1 << i)
			d[i] = fence_decide_path(p->fence, i, handle->real);
		if (d[i].effect == EFFECT_DENY)
			result = authorize_path(p, i, handle->real, d[i],
			    error);
	}
	if (result == 0 && lookup_error != 0)
		return error_io(error, "reach", handle->real);
	for (size_t i = 0; result == 0 && i < nitems(d); i++)
		result = authorize_path(p, i, handle->real, d[i], error);
	if (result == -1)
		path_handle_release(handle);
	return result;
}

/*
 * The fast path: one openat2(2) opens a path that is allowed and has no
 * symbolic link. Fails with ELOOP if the path needs the full check.
 */
static int
open_directly(const struct fence *f, const char *path, int flags, mode_t mode)
{
	char clean[PATH_MAX] __attribute__((uninitialized));
	size_t len = strlen(path);
	/*
	 * A final slash or dot demands a directory, and ".." depends on links.
	 * fence_clean() would lose both, so such paths take the slow path.
	 */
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
open_with_handle(const struct picket *p, const char *path, int flags,
    mode_t mode, struct picket_error *error)
{
	struct path_handle handle;
	int fd = -1,
	    result = acquire_authorized(p, path, open_last_link(flags),
		fence_open_lists(flags), &handle, error);

	if (result == -1)
		return -1;
	if (result == 0)
		fd = path_handle_open(&handle, flags, mode);
	else if ((errno = path_handle_open_error(&handle, flags)) == 0)
		fd = fence_open_empty();
	path_handle_release(&handle);
	return fd != -1 ? fd : error_io(error, "open", handle.real);
}

int
picket_open(const struct picket *p, const char *path, int flags, mode_t mode,
    struct picket_error *error)
{
	int fd;

	/*
	 * With O_PATH, open(2) ignores other flags, but openat2(2) refuses
	 * them.
	 */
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
	return open_with_handle(p, path, flags, mode, error);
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
	struct path_handle handle = { .name = "" };
	bool folder, gone;

	if (acquire_authorized(p, path, LINK_NAMED, 1 << LIST_DELETE, &handle,
		error) == -1)
		return -1;
	folder = S_ISDIR(handle.st.st_mode);
	gone = (errno = path_handle_removal_error(&handle, folder)) == 0 &&
	    path_handle_is_current(&handle) &&
	    unlinkat(handle.parent, handle.name, folder ? AT_REMOVEDIR : 0) ==
		0;
	path_handle_release(&handle);
	return gone ? 0 : error_io(error, "delete", handle.real);
}
