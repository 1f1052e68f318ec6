#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/libpicket/real.h"

bool
pin_take(struct pin *pin)
{
	if ((pin->parent = real_parent(pin->real, &pin->name)) == -1)
		return false;
	if (pin->name[0] == '\0')
		pin->name = ".";
	pin->st.st_mode = 0;
	pin->object = openat(pin->parent, pin->name,
	    O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (pin->object == -1 ? errno == ENOENT :
				fstat(pin->object, &pin->st) == 0)
		return true;
	pin_drop(pin);
	return false;
}

void
pin_drop(struct pin *pin)
{
	close_quietly(pin->object);
	close_quietly(pin->parent);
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

	if (pin->object == -1 && (flags & O_CREAT)) {
		fd = openat(pin->parent, pin->name, flags | safe | O_EXCL,
		    mode);
		if (fd == -1 && errno == EEXIST && !(flags & O_EXCL))
			errno = ESTALE;
		return fd;
	}
	if ((flags & O_CREAT) && (flags & O_EXCL)) {
		errno = EEXIST;
		return -1;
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
