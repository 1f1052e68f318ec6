/* Which of the machine's files the sandbox sees, and which it may change. */
#include <sys/file.h>
#include <sys/stat.h>

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sandbox/client/sandbox.h"
#include "common/path.h"

/* Not /opt, where runners keep themselves and their tokens. */
static const char *const system_folders[] = { "/bin", "/etc", "/lib", "/lib32",
	"/lib64", "/libx32", "/sbin", "/usr", "/var/cache/debconf",
	"/var/lib/apt", "/var/lib/dpkg", "/var/lib/ucf" };

/* Only the machine's root can open these, and apt must. */
static const char *const replaced[] = { "/var/cache/debconf/passwords.dat",
	"/var/lib/apt/lists/lock", "/var/lib/apt/lists/partial",
	"/var/lib/dpkg/lock", "/var/lib/dpkg/lock-frontend",
	"/var/lib/dpkg/triggers/Lock" };

static struct mount_table *const view = &sandbox.view;
static struct words reserved;
static int locks[MOUNT_TABLE_MAX];
static size_t nlocks;

void
view_add(const char *path, enum mount_kind kind)
{
	struct mount_entry *sight = view->entries;

	while (sight < &view->entries[view->nentries] &&
	    strcmp(sight->path, path) != 0)
		sight++;
	if (sight == &view->entries[MOUNT_TABLE_MAX])
		fatalx("past the limit of %d mounts at %s; name whole folders",
		    MOUNT_TABLE_MAX, path);
	view->nentries += sight == &view->entries[view->nentries];
	sight->kind = kind;
	if (snprintf(sight->path, MOUNT_ENTRY_PATH_MAX, "%s", path) >=
	    MOUNT_ENTRY_PATH_MAX)
		fatalx("a path is too long: %.100s", path);
}

const struct mount_entry *
view_holder(const char *path)
{
	const struct mount_entry *best = NULL;

	for (const struct mount_entry *s = view->entries;
	     s < &view->entries[view->nentries]; s++) {
		if (real_within(path, s->path) &&
		    (best == NULL || strlen(s->path) > strlen(best->path)))
			best = s;
	}
	return best;
}

/* Removing a folder would take it from under another sandbox's mount. */
static void
release_reserved(void)
{
	while (nlocks > 0)
		close(locks[--nlocks]);
	while (reserved.count > 0) {
		const char *path = reserved.list[--reserved.count];
		int fd = real_open(path, O_RDONLY | O_DIRECTORY, 0);

		if (flock(fd, LOCK_EX | LOCK_NB) == 0)
			rmdir(path);
		close_quietly(fd);
	}
}

void
view_reserve(const char *path)
{
	char part[PATH_MAX];
	int fd;

	for (size_t len = strlen(sandbox.workspace); path[len] != '\0';) {
		len += 1 + strcspn(&path[len + 1], "/");
		snprintf(part, sizeof(part), "%.*s", (int)len, path);
		if (mkdir(part, 0777) == -1)
			continue;
		if (reserved.count == 0 && atexit(release_reserved) != 0)
			fatalx("atexit");
		words_add(&reserved, "%s", part);
	}
	if (nlocks < nitems(locks) &&
	    (fd = real_open(path, O_RDONLY | O_DIRECTORY, 0)) != -1)
		flock(locks[nlocks++] = fd, LOCK_SH | LOCK_NB);
}

void
view_protect(const char *path)
{
	const struct mount_entry *holder = view_holder(path);
	int fd;

	for (struct mount_entry *s = view->entries;
	     s < &view->entries[view->nentries]; s++) {
		if (s->kind == MOUNT_WRITABLE && real_within(s->path, path))
			s->kind = MOUNT_READ_ONLY;
	}
	if (holder == NULL || holder->kind != MOUNT_WRITABLE)
		return;
	fd = real_open(path, O_PATH, 0);
	if (view->persists && (fd != -1 || errno == ENOENT)) {
		view_reserve(path);
		close_quietly(fd);
		fd = real_open(path, O_PATH, 0);
	}
	if (fd != -1)
		view_add(path, MOUNT_READ_ONLY);
	else if (view->persists)
		problem(PROBLEM_POLICY, "cannot keep %s read-only: %s", path,
		    errno == ELOOP ? "there is a symbolic link on the way" :
				     strerror(errno));
	close_quietly(fd);
}

static void
hide(const char *path, bool only_in_system)
{
	const struct mount_entry *holder;
	char real[PATH_MAX];

	if (path == NULL || realpath(path, real) == NULL ||
	    (holder = view_holder(real)) == NULL ||
	    strcmp(holder->path, real) == 0)
		return;
	if (holder->kind == MOUNT_SYSTEM || !only_in_system)
		view_add(real, MOUNT_EMPTY);
}

/* These lie elsewhere, unless the machine is an unusual one. */
static void
hide_private_places(void)
{
	const char *temp = environment_get("RUNNER_TEMP");
	const struct passwd *pw = getpwuid(getuid());
	char path[PATH_MAX];
	struct stat st;

	if (pw != NULL && stat(pw->pw_dir, &st) == 0 && st.st_uid == getuid())
		hide(pw->pw_dir, true);
	hide(environment_get("TMPDIR"), true);
	hide(TASKS_DIR, false);
	hide(temp, false);
	if (temp == NULL)
		return;
	snprintf(path, sizeof(path), "%s/../../.runner", temp);
	if (access(path, F_OK) == 0) {
		*strrchr(path, '/') = '\0';
		hide(path, true);
	}
}

static void
add_system(void)
{
	for (size_t i = 0; i < nitems(system_folders); i++) {
		if (access(system_folders[i], F_OK) == 0)
			view_add(system_folders[i], MOUNT_SYSTEM);
	}
	for (size_t i = 0; i < nitems(replaced); i++)
		hide(replaced[i], true);
}

/* A mount point cannot be renamed, but a plain folder above it could be. */
static void
pin_folders_above(const struct mount_entry *sight)
{
	char path[MOUNT_ENTRY_PATH_MAX], *slash;

	memcpy(path, sight->path, sizeof(path));
	while ((slash = strrchr(path, '/')) != path) {
		const struct mount_entry *holder;

		*slash = '\0';
		holder = view_holder(path);
		if (holder != NULL && holder->kind == MOUNT_WRITABLE)
			view_add(path, MOUNT_WRITABLE);
	}
}

static int
compare_sights(const void *a, const void *b)
{
	return strcmp(((const struct mount_entry *)a)->path,
	    ((const struct mount_entry *)b)->path);
}

void
view_build(struct fence *fence, const struct words *kept)
{
	const char *cache = environment_get("RUNNER_TOOL_CACHE");
	char real[PATH_MAX];

	if (sandbox.rootfs == NULL)
		add_system();
	if (cache != NULL && realpath(cache, real) != NULL && real[1] != '\0')
		view_add(real, MOUNT_READ_ONLY);
	view_add(sandbox.workspace, MOUNT_WRITABLE);
	if (fence != NULL)
		rules_apply(fence);
	hide_private_places();
	for (size_t i = 0; view->persists && i < kept->count; i++)
		view_protect(kept->list[i]);
	for (size_t i = 0; view->persists && i < view->nentries; i++) {
		if (view->entries[i].kind != MOUNT_WRITABLE)
			pin_folders_above(&view->entries[i]);
	}
	qsort(view->entries, view->nentries, sizeof(view->entries[0]),
	    compare_sights);
}
