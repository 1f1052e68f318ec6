#include <sys/vfs.h>

#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/cgroup.h"
#include "common/util.h"

#define ANCESTORS_MAX 64

static const char *const places[] = {
	"/sys/fs/cgroup",
	"/sys/fs/cgroup/unified",
};

static int
open_under(const char *root)
{
	for (size_t i = 0; i < nitems(places); i++) {
		struct statfs fs;
		char path[64];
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

/* Returns 0 if there is none. */
static pid_t
parent_of(pid_t pid)
{
	char text[256];
	pid_t parent = 0;
	FILE *file;

	snprintf(text, sizeof(text), "/proc/%d/status", pid);
	if ((file = fopen(text, "re")) == NULL)
		return 0;
	while (parent == 0 && fgets(text, sizeof(text), file) != NULL) {
		if (strncmp(text, "PPid:", 5) == 0)
			parent = strtol(&text[5], NULL, 10);
	}
	fclose(file);
	return parent;
}

/*
 * "ip netns exec" hides our own mounts of it, but not its caller's. Mounting it
 * anew is no option: that resets its flags, such as nsdelegate, for everyone.
 */
int
cgroup_root_open(void)
{
	int fd = open_under("");
	pid_t pid = getppid();

	for (int i = 0; fd == -1 && pid != 0 && i < ANCESTORS_MAX; i++) {
		char root[32];

		snprintf(root, sizeof(root), "/proc/%d/root", pid);
		fd = open_under(root);
		pid = parent_of(pid);
	}
	return fd != -1 ? fd : open_under("/proc/1/root");
}
