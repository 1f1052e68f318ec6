#include <sys/vfs.h>

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/cgroup.h"
#include "common/log.h"
#include "common/proc.h"
#include "common/util.h"

#define KILL_TIMEOUT_MS 10000

static const char *const mount_points[] = {
	"/sys/fs/cgroup",
	"/sys/fs/cgroup/unified",
};

static int
open_under(const char *root)
{
	for (size_t i = 0; i < nitems(mount_points); i++) {
		struct statfs fs;
		char path[PATH_MAX];
		int fd;

		snprintf(path, sizeof(path), "%s%s", root, mount_points[i]);
		if ((fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) == -1)
			continue;
		if (fstatfs(fd, &fs) == 0 && fs.f_type == CGROUP2_SUPER_MAGIC)
			return fd;
		close(fd);
	}
	return -1;
}

/*
 * "ip netns exec" mounts a new /sys, which hides the tree from us but not from
 * its caller, so the ancestors' roots are tried too. Mounting cgroup2 ourselves
 * would reset its flags, such as nsdelegate, for the whole machine.
 */
int
cgroup_root_open(void)
{
	int fd = open_under("");
	struct proc_status s = { .parent = getppid() };
	char root[PROC_PATH_MAX];

	for (int i = 0; fd == -1 && i < PROC_ANCESTORS_MAX; i++) {
		proc_path(root, s.parent, "root");
		if (!proc_read_status(s.parent, &s))
			return open_under("/proc/1/root");
		fd = open_under(root);
	}
	return fd;
}

bool
cgroup_is_pickets(const char *name)
{
	return strncmp(name, CGROUP_PREFIX, strlen(CGROUP_PREFIX)) == 0;
}

static bool
is_populated(int fd)
{
	char events[16] = "";
	int file = openat(fd, "cgroup.events", O_RDONLY | O_CLOEXEC);

	if (file != -1 && read(file, events, sizeof(events) - 1) == -1)
		log_warn("cgroup.events");
	close(file);
	return strncmp(events, "populated 0", 11) != 0;
}

bool
cgroup_kill(int fd)
{
	uint64_t end = now_ms() + KILL_TIMEOUT_MS;
	int file = openat(fd, "cgroup.kill", O_WRONLY | O_CLOEXEC);
	bool killed = file != -1 && write(file, "1", 1) == 1;

	close(file);
	/* Poll, since the kernel's change notification may be 10 ms late. */
	while (killed && is_populated(fd) && now_ms() < end)
		usleep(100);
	return !is_populated(fd);
}

int
cgroup_open_own(int root)
{
	FILE *file = fopen("/proc/self/cgroup", "re");
	char line[PATH_MAX];
	int fd = -1;

	if (file == NULL)
		return -1;
	while (fd == -1 && fgets(line, sizeof(line), file) != NULL) {
		if (strncmp(line, "0::/", 4) != 0)
			continue;
		/* "0::/a/b" becomes "0:./a/b", whose end is a relative path. */
		line[strcspn(line, "\n")] = '\0';
		line[2] = '.';
		fd = openat(root, &line[2], O_PATH | O_CLOEXEC);
	}
	fclose(file);
	return fd;
}

/* Returns true if it moved a process, which may have forked meanwhile. */
static bool
move_processes(int from, int to_procs)
{
	FILE *list = fdopen(openat(from, "cgroup.procs", O_RDONLY | O_CLOEXEC),
	    "r");
	bool moved = false;
	char pid[16];

	if (list == NULL)
		return false;
	while (fgets(pid, sizeof(pid), list) != NULL)
		moved |= write(to_procs, pid, strlen(pid)) != -1 ||
		    errno == ESRCH;
	fclose(list);
	return moved;
}

void
cgroup_release(int fd)
{
	uint64_t end = now_ms() + KILL_TIMEOUT_MS;
	int root = cgroup_root_open(), own = cgroup_open_own(root);
	int procs = openat(own, "cgroup.procs", O_WRONLY | O_CLOEXEC);

	while (move_processes(fd, procs) && now_ms() < end)
		continue;
	close(procs);
	close(own);
	close(root);
}
