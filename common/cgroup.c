#include <sys/vfs.h>

#include <fcntl.h>
#include <linux/magic.h>
#include <unistd.h>

#include "common/cgroup.h"
#include "common/util.h"

/*
 * "ip netns exec" hides our own mounts of it, but not init's. Mounting it anew
 * is no option: that resets its flags, such as nsdelegate, for everyone.
 */
static const char *const places[] = {
	"/sys/fs/cgroup",
	"/sys/fs/cgroup/unified",
	"/proc/1/root/sys/fs/cgroup",
	"/proc/1/root/sys/fs/cgroup/unified",
};

int
cgroup_root_open(void)
{
	for (size_t i = 0; i < nitems(places); i++) {
		int fd = open(places[i], O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		struct statfs fs;

		if (fd == -1)
			continue;
		if (fstatfs(fd, &fs) == 0 && fs.f_type == CGROUP2_SUPER_MAGIC)
			return fd;
		close(fd);
	}
	return -1;
}
