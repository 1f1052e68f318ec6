#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/path.h"

/* Fails with ELOOP where a link has yet to be followed. */
static int
hold(struct pin *pin)
{
	int error = 0;

	if ((pin->parent = real_parent(pin->real, &pin->name)) == -1)
		return errno;
	if (pin->name[0] == '\0')
		pin->name = ".";
	pin->st.st_mode = 0;
	pin->object = openat(pin->parent, pin->name,
	    O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (pin->object == -1)
		error = errno == ENOENT ? 0 : errno;
	else if (fstat(pin->object, &pin->st) == -1)
		error = errno;
	else if (S_ISLNK(pin->st.st_mode) && !keeps_link(&pin->walk))
		error = ELOOP;
	else if (pin->walk.slash && !keeps_link(&pin->walk) &&
	    !S_ISDIR(pin->st.st_mode))
		error = ENOTDIR;
	if (error != 0)
		pin_drop(pin);
	return error;
}

/* Most paths have no link, and then their text is enough. */
int
pin_take(struct pin *pin, const char *path)
{
	int error;

	pin->parent = pin->object = -1;
	pin->walk.by_text = true;
	if (strstr(path, "..") == NULL &&
	    real_path(&pin->walk, path, pin->real) == 0 &&
	    pin->walk.dots == 0 && (error = hold(pin)) != ELOOP)
		return error;
	pin->walk.by_text = false;
	error = real_path(&pin->walk, path, pin->real);
	return error != 0 ? error : hold(pin);
}

void
pin_drop(struct pin *pin)
{
	close_quietly(pin->object);
	close_quietly(pin->parent);
	pin->parent = pin->object = -1;
}

int
pin_open_error(const struct pin *pin, int flags)
{
	if ((flags & O_CREAT) && pin->walk.slash && pin->walk.dots == 0)
		return EISDIR;
	if (pin->object == -1)
		return flags & O_CREAT ? 0 : ENOENT;
	if ((flags & O_CREAT) && (flags & O_EXCL))
		return EEXIST;
	if (S_ISDIR(pin->st.st_mode))
		return flags & (O_ACCMODE | O_CREAT | O_TRUNC) ? EISDIR : 0;
	if (flags & O_DIRECTORY)
		return ENOTDIR;
	return S_ISLNK(pin->st.st_mode) && !(flags & O_PATH) ? ELOOP : 0;
}

int
pin_removal_error(const struct pin *pin, bool folder)
{
	if (pin->object == -1)
		return ENOENT;
	if (!S_ISDIR(pin->st.st_mode))
		return folder || pin->walk.slash ? ENOTDIR : 0;
	if (!folder)
		return EISDIR;
	if (pin->walk.dots != 0)
		return pin->walk.dots == 1 ? EINVAL : ENOTEMPTY;
	return 0;
}

/* While it is pinned, its inode's number cannot be given to another. */
static bool
is_pinned(const struct pin *pin, const struct stat *st)
{
	if (pin->object != -1 && st->st_dev == pin->st.st_dev &&
	    st->st_ino == pin->st.st_ino)
		return true;
	errno = ESTALE;
	return false;
}

bool
pin_holds(const struct pin *pin)
{
	struct stat st;

	return fstatat(pin->parent, pin->name, &st, AT_SYMLINK_NOFOLLOW) == 0 &&
	    is_pinned(pin, &st);
}

int
pin_open(const struct pin *pin, int flags, mode_t mode)
{
	const int safe = O_NOFOLLOW | O_CLOEXEC;
	struct stat st;
	int fd;

	if ((errno = pin_open_error(pin, flags)) != 0)
		return -1;
	if (pin->object == -1) {
		fd = openat(pin->parent, pin->name, flags | safe | O_EXCL,
		    mode);
		if (fd == -1 && errno == EEXIST && !(flags & O_EXCL))
			errno = ESTALE;
		return fd;
	}
	/* Nothing may change until the object is known to be the right one. */
	fd = openat(pin->parent, pin->name,
	    (flags | safe) & ~(O_CREAT | O_TRUNC));
	if (fd != -1 && fstat(fd, &st) == 0 && is_pinned(pin, &st) &&
	    (!(flags & O_TRUNC) || !S_ISREG(st.st_mode) ||
		ftruncate(fd, 0) == 0))
		return fd;
	close_quietly(fd);
	return -1;
}
