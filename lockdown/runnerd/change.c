#include <sys/mount.h>
#include <sys/stat.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/log.h"
#include "common/path.h"
#include "lockdown/runnerd/change.h"
#include "lockdown/runnerd/dumpable.h"

/* A recursive bind copies the mounts below it, so each could double them. */
#define READ_ONLY_MAX 8
#define ALIASES_MAX   512
#define DEPTH_MAX     64
#define ALIAS_MAX     160

static struct change {
	enum {
		CHANGE_DUMPABLE,
		CHANGE_OWNER,
		CHANGE_MOUNT,
		CHANGE_ALIAS,
	} kind;
	struct proc_id process; /* for CHANGE_DUMPABLE */
	int fd;			/* for CHANGE_OWNER and CHANGE_MOUNT */
	struct stat before;	/* for CHANGE_OWNER */
	char path[ALIAS_MAX];	/* for CHANGE_ALIAS */
} * changes;
static size_t nchanges;
static bool committed;

static char aliases[ALIAS_MAX - 48];

void
change_init(const char *id)
{
	snprintf(aliases, sizeof(aliases), "/run/picket/%s/.runner", id);
}

/* Keeps a copy of the descriptor, if the change has one. */
static void
add_change(struct change c)
{
	if (committed)
		return;
	if (c.fd != 0 && (c.fd = dup(c.fd)) == -1)
		fatal("dup");
	changes = xreallocarray(changes, nchanges + 1, sizeof(*changes));
	changes[nchanges++] = c;
}

bool
change_make_undumpable(const struct proc_id *process)
{
	if (!dumpable_set(process, false))
		return false;
	add_change((struct change){ CHANGE_DUMPABLE, .process = *process });
	return true;
}

/* The owner changes first, because the old owner could change the mode back. */
static bool
set_owner_and_mode(int fd, uid_t uid, mode_t mode)
{
	char path[PROC_PATH_MAX];

	return fchownat(fd, "", uid, -1, AT_EMPTY_PATH) == 0 &&
	    chmod(proc_fd_path(path, fd), mode & ALLPERMS) == 0;
}

bool
change_close_file(int fd)
{
	struct change c = { CHANGE_OWNER, .fd = fd };

	if (fstat(fd, &c.before) == -1)
		return false;
	add_change(c);
	return set_owner_and_mode(fd, 0, 0);
}

/* Binds `fd` read-only on `path`, or on itself if that is empty. */
static bool
bind_read_only(int fd, const char *path, unsigned recursive)
{
	struct mount_attr attr = { .attr_set = MOUNT_ATTR_RDONLY,
		.propagation = MS_PRIVATE };
	bool done;
	int tree;

	tree = open_tree(fd, "",
	    OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_EMPTY_PATH | recursive);
	done = tree != -1 &&
	    mount_setattr(tree, "", AT_EMPTY_PATH | recursive, &attr,
		sizeof(attr)) == 0 &&
	    move_mount(tree, "", fd, path,
		MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) == 0;
	if (done)
		add_change((struct change){ CHANGE_MOUNT, .fd = tree });
	close_quietly(tree);
	return done;
}

bool
change_make_read_only(int dir)
{
	static size_t count;

	errno = ENOSPC;
	if (count == READ_ONLY_MAX || !bind_read_only(dir, "", AT_RECURSIVE))
		return false;
	count++;
	return true;
}

static bool
make_alias(const char *path, bool is_directory)
{
	struct change c = { .kind = CHANGE_ALIAS };

	if ((is_directory ? mkdir(path, 0700) : mknod(path, S_IFREG, 0)) == -1)
		return false;
	snprintf(c.path, sizeof(c.path), "%s", path);
	add_change(c);
	return true;
}

/*
 * Makes the file a mount point, which cannot be renamed or removed. As for
 * --protect, the mounts are made on an alias, so that rename(2) within the
 * job's own directories never crosses a mount.
 */
static bool
make_mount_point(int fd, const struct stat *st)
{
	static size_t count;
	char alias[ALIAS_MAX];

	snprintf(alias, sizeof(alias), "%s/%jx-%jx", aliases,
	    (uintmax_t)st->st_dev, (uintmax_t)st->st_ino);
	if (access(alias, F_OK) == 0)
		return true;
	errno = ENOSPC;
	if (count == ALIASES_MAX ||
	    (!make_alias(aliases, true) && errno != EEXIST) ||
	    !make_alias(alias, S_ISDIR(st->st_mode)))
		return false;
	count++;
	/* The first mount leads to the file, and the second goes on top. */
	for (int i = 0; i < 2; i++) {
		if (!bind_read_only(fd, alias, 0))
			return false;
	}
	return true;
}

static bool
only_root_can_rename(const struct stat *parent, const struct stat *st)
{
	return parent->st_uid == 0 &&
	    (!(parent->st_mode & (S_IWGRP | S_IWOTH)) ||
		((parent->st_mode & S_ISVTX) && st->st_uid == 0));
}

static bool
prevent_rename(int parent, int fd, int depth)
{
	struct stat above, st;
	bool done;
	int next;

	errno = ELOOP;
	if (depth == DEPTH_MAX || fstat(parent, &above) == -1 ||
	    fstat(fd, &st) == -1)
		return false;
	if (above.st_dev == st.st_dev && above.st_ino == st.st_ino)
		return true;
	if (!only_root_can_rename(&above, &st) && !make_mount_point(fd, &st))
		return false;
	next = openat(parent, "..", O_PATH | O_CLOEXEC);
	done = next != -1 && prevent_rename(next, parent, depth + 1);
	close_quietly(next);
	return done;
}

bool
change_prevent_rename(int parent, int fd)
{
	return prevent_rename(parent, fd, 0);
}

static bool
undo_one(const struct change *c)
{
	char path[PROC_PATH_MAX];

	switch (c->kind) {
	case CHANGE_DUMPABLE:
		return dumpable_set(&c->process, true) || errno == ESRCH;
	case CHANGE_OWNER:
		return set_owner_and_mode(c->fd, c->before.st_uid,
		    c->before.st_mode);
	case CHANGE_MOUNT:
		return umount2(proc_fd_path(path, c->fd), MNT_DETACH) == 0;
	case CHANGE_ALIAS:
		return remove(c->path) == 0;
	}
	return false;
}

bool
change_undo(void)
{
	bool undone = true;

	while (nchanges > 0) {
		if (!undo_one(&changes[--nchanges]))
			undone = false;
	}
	return undone;
}

void
change_commit(void)
{
	committed = true;
	while (nchanges > 0) {
		if (changes[--nchanges].fd != 0)
			close(changes[nchanges].fd);
	}
	free(changes);
}
