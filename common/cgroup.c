#include <sys/vfs.h>

#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/cgroup.h"
#include "common/proc.h"
#include "common/util.h"

static const char *const places[] = {
	"/sys/fs/cgroup",
	"/sys/fs/cgroup/unified",
};

static int
open_under(const char *root)
{
	for (size_t i = 0; i < nitems(places); i++) {
		struct statfs fs;
		char path[PATH_MAX];
		int fd;

		snprintf(path, sizeof(path), "%s%s", root, places[i]);
		if ((fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) == -1)
			continue;
		if (fstatfs(fd, &fs) == 0 && fs.f_type == CGROUP2_SUPER_MAGIC)
			return fd;
		close(fd);
	}
	return -1;
}

/*
 * "ip netns exec" hides our own mounts of it, but not its caller's. Mounting it
 * anew is no option: that resets its flags, such as nsdelegate, for everyone.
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
