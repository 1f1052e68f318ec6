#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/path_handle.h"

/* Opens handle->real. Returns ELOOP if it has a link that must be followed. */
static int
open_handle(struct path_handle *handle)
{
	int error = 0;

	if ((handle->parent = real_parent(handle->real, &handle->name)) == -1)
		return errno;
	if (handle->name[0] == '\0')
		handle->name = ".";
	handle->st.st_mode = 0;
	handle->object = openat(handle->parent, handle->name,
	    O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (handle->object == -1)
		error = errno == ENOENT ? 0 : errno;
	else if (fstat(handle->object, &handle->st) == -1)
		error = errno;
	else if (S_ISLNK(handle->st.st_mode) && !keeps_link(&handle->walk))
		error = ELOOP;
	else if (handle->walk.slash && !keeps_link(&handle->walk) &&
	    !S_ISDIR(handle->st.st_mode))
		error = ENOTDIR;
	if (error != 0)
		path_handle_release(handle);
	return error;
}

/* Most paths have no link, so try first without a readlink(2) per component. */
int
path_handle_acquire(struct path_handle *handle, const char *path)
{
	int error;

	handle->parent = handle->object = -1;
	handle->walk.by_text = true;
	if (strstr(path, "..") == NULL &&
	    real_path(&handle->walk, path, handle->real) == 0 &&
	    handle->walk.dots == 0 && (error = open_handle(handle)) != ELOOP)
		return error;
	handle->walk.by_text = false;
	error = real_path(&handle->walk, path, handle->real);
	return error != 0 ? error : open_handle(handle);
}

void
path_handle_release(struct path_handle *handle)
{
	close_quietly(handle->object);
	close_quietly(handle->parent);
	handle->parent = handle->object = -1;
}

int
path_handle_open_error(const struct path_handle *handle, int flags)
{
	if ((flags & O_CREAT) && handle->walk.slash && handle->walk.dots == 0)
		return EISDIR;
	if (handle->object == -1)
		return flags & O_CREAT ? 0 : ENOENT;
	if ((flags & O_CREAT) && (flags & O_EXCL))
		return EEXIST;
	if (S_ISDIR(handle->st.st_mode))
		return flags & (O_ACCMODE | O_CREAT | O_TRUNC) ? EISDIR : 0;
	if (flags & O_DIRECTORY)
		return ENOTDIR;
	return S_ISLNK(handle->st.st_mode) && !(flags & O_PATH) ? ELOOP : 0;
}

int
path_handle_removal_error(const struct path_handle *handle, bool folder)
{
	if (handle->object == -1)
		return ENOENT;
	if (!S_ISDIR(handle->st.st_mode))
		return folder || handle->walk.slash ? ENOTDIR : 0;
	if (!folder)
		return EISDIR;
	if (handle->walk.dots != 0)
		return handle->walk.dots == 1 ? EINVAL : ENOTEMPTY;
	return 0;
}

/* The open descriptor keeps the inode's number from being reused. */
static bool
is_same_object(const struct path_handle *handle, const struct stat *st)
{
	if (handle->object != -1 && st->st_dev == handle->st.st_dev &&
	    st->st_ino == handle->st.st_ino)
		return true;
	errno = ESTALE;
	return false;
}

bool
path_handle_is_current(const struct path_handle *handle)
{
	struct stat st;

	return fstatat(handle->parent, handle->name, &st,
		   AT_SYMLINK_NOFOLLOW) == 0 &&
	    is_same_object(handle, &st);
}

int
path_handle_open(const struct path_handle *handle, int flags, mode_t mode)
{
	const int safe = O_NOFOLLOW | O_CLOEXEC;
	struct stat st;
	int fd;

	if ((errno = path_handle_open_error(handle, flags)) != 0)
		return -1;
	if (handle->object == -1) {
		fd = openat(handle->parent, handle->name, flags | safe | O_EXCL,
		    mode);
		if (fd == -1 && errno == EEXIST && !(flags & O_EXCL))
			errno = ESTALE;
		return fd;
	}
	/* Truncate only after fstat(2) has shown that it is the same object. */
	fd = openat(handle->parent, handle->name,
	    (flags | safe) & ~(O_CREAT | O_TRUNC));
	if (fd != -1 && fstat(fd, &st) == 0 && is_same_object(handle, &st) &&
	    (!(flags & O_TRUNC) || !S_ISREG(st.st_mode) ||
		ftruncate(fd, 0) == 0))
		return fd;
	close_quietly(fd);
	return -1;
}
