#include <sys/vfs.h>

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
