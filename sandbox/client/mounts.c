#include <sys/file.h>
#include <sys/stat.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/log.h"
#include "common/path.h"
#include "common/policy/problem.h"
#include "sandbox/client/mounts.h"
#include "sandbox/client/strlist.h"

/* The folders that we created, and the locks on those that we mount. */
static struct strlist created;
static int locks[MOUNT_TABLE_MAX];
static size_t nlocks;

void
mounts_add(struct mounts *m, const char *path, enum mount_kind kind)
{
	struct mount_entry *entry = m->table.entries;

	while (entry < &m->table.entries[m->table.nentries] &&
	    strcmp(entry->path, path) != 0)
		entry++;
	if (entry == &m->table.entries[MOUNT_TABLE_MAX])
		fatalx("past the limit of %d mounts at %s; name whole folders",
		    MOUNT_TABLE_MAX, path);
	m->table.nentries += entry == &m->table.entries[m->table.nentries];
	entry->kind = kind;
	if (snprintf(entry->path, MOUNT_ENTRY_PATH_MAX, "%s", path) >=
	    MOUNT_ENTRY_PATH_MAX)
		fatalx("a path is too long: %.100s", path);
}

const struct mount_entry *
mounts_find(const struct mounts *m, const char *path)
{
	const struct mount_entry *best = NULL;

	for (const struct mount_entry *e = m->table.entries;
	     e < &m->table.entries[m->table.nentries]; e++) {
		if (real_within(path, e->path) &&
		    (best == NULL || strlen(e->path) > strlen(best->path)))
			best = e;
	}
	return best;
}

/*
 * Removes the folders that we created, if they are still empty. A folder that
 * another sandbox has locked stays, since removing it would detach that
 * sandbox's mount.
 */
static void
remove_created(void)
{
	while (nlocks > 0)
		close(locks[--nlocks]);
	while (created.count > 0) {
		const char *path = created.list[--created.count];
		int fd = real_open(path, O_RDONLY | O_DIRECTORY, 0);

		if (flock(fd, LOCK_EX | LOCK_NB) == 0)
			rmdir(path);
		close_quietly(fd);
	}
}

void
mounts_create_folder(const struct mounts *m, const char *path)
{
	char part[PATH_MAX];
	int fd;

	for (size_t len = strlen(m->workspace); path[len] != '\0';) {
		len += 1 + strcspn(&path[len + 1], "/");
		snprintf(part, sizeof(part), "%.*s", (int)len, path);
		if (mkdir(part, 0777) == -1)
			continue;
		if (created.count == 0 && atexit(remove_created) != 0)
			fatalx("atexit");
		strlist_add(&created, "%s", part);
	}
	if (nlocks < nitems(locks) &&
	    (fd = real_open(path, O_RDONLY | O_DIRECTORY, 0)) != -1)
		flock(locks[nlocks++] = fd, LOCK_SH | LOCK_NB);
}

void
mounts_protect(struct mounts *m, const char *path)
{
	const struct mount_entry *outer = mounts_find(m, path);
	int fd;

	for (struct mount_entry *e = m->table.entries;
	     e < &m->table.entries[m->table.nentries]; e++) {
		if (e->kind == MOUNT_WRITABLE && real_within(e->path, path))
			e->kind = MOUNT_READ_ONLY;
	}
	if (outer == NULL || outer->kind != MOUNT_WRITABLE)
		return;
	fd = real_open(path, O_PATH, 0);
	if (m->table.persists && (fd != -1 || errno == ENOENT)) {
		mounts_create_folder(m, path);
		close_quietly(fd);
		fd = real_open(path, O_PATH, 0);
	}
	if (fd != -1)
		mounts_add(m, path, MOUNT_READ_ONLY);
	else if (m->table.persists)
		problem(PROBLEM_POLICY, "cannot keep %s read-only: %s", path,
		    errno == ELOOP ? "there is a symbolic link on the way" :
				     strerror(errno));
	close_quietly(fd);
}
