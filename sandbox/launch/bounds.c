/* The limits of the cgroup in which we, and runsc after us, are born. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/cgroup.h"
#include "sandbox/launch/launch.h"

#define CPU_PERIOD_US 100000
/* gVisor counts the processes itself. It needs this many threads for them. */
#define HOST_TASKS(pids) (4 * (uint64_t)(pids) + 256)

static int root, cgroup, memory_events = -1, pids_events = -1;
static char lacking[32];

static void
open_cgroup(void)
{
	FILE *file = fopen("/proc/self/cgroup", "re");
	char line[256], name[64] = "";

	while (file != NULL && fgets(line, sizeof(line), file) != NULL) {
		if (sscanf(line, "0::/%63[^\n]", name) == 1)
			break;
	}
	if (file == NULL || (root = cgroup_root_open()) == -1 ||
	    (cgroup = openat(root, name, O_PATH | O_CLOEXEC)) == -1)
		fatal("cannot find the sandbox's cgroup");
	fclose(file);
}

bool
put(int folder, const char *name, const char *text)
{
	int fd = openat(folder, name, O_WRONLY | O_CLOEXEC);
	bool written = fd != -1 && write(fd, text, strlen(text)) != -1;

	close(fd);
	return written;
}

/* A limit that was asked for is never done without. */
static bool
bound(const char *controller, uint64_t value, const char *rest, bool is_default)
{
	char file[32], text[64];

	snprintf(text, sizeof(text), "+%s", controller);
	put(root, "cgroup.subtree_control", text);
	/*
	 * This keeps a reload of systemd from switching it off again. It fails
	 * for memory, which systemd wants anyway.
	 */
	put(cgroup, "cgroup.subtree_control", text);
	snprintf(file, sizeof(file), "%s.max", controller);
	snprintf(text, sizeof(text), "%" PRIu64 "%s", value, rest);
	if (put(cgroup, file, text))
		return true;
	if (!is_default)
		fatalx(
		    "cannot set the %s limit: this machine's cgroup v2 has no "
		    "%s controller; boot with "
		    "systemd.unified_cgroup_hierarchy=1",
		    controller, controller);
	snprintf(&lacking[strlen(lacking)], sizeof(lacking) - strlen(lacking),
	    " %s", controller);
	return false;
}

void
bounds_apply(const struct resource_limits *b)
{
	if (b->memory == 0 && b->millicpus == 0 && b->pids == 0)
		return;
	open_cgroup();
	if (b->memory != 0 &&
	    bound("memory", b->memory, "", b->defaults & DEFAULT_MEMORY)) {
		put(cgroup, "memory.swap.max", "0");
		memory_events = openat(cgroup, "memory.events",
		    O_RDONLY | O_CLOEXEC);
	}
	if (b->millicpus != 0)
		bound("cpu", (uint64_t)b->millicpus * CPU_PERIOD_US / 1000,
		    " 100000", b->defaults & DEFAULT_CPUS);
	if (b->pids != 0 &&
	    bound("pids", HOST_TASKS(b->pids), "", b->defaults & DEFAULT_PIDS))
		pids_events = openat(cgroup, "pids.events",
		    O_RDONLY | O_CLOEXEC);
	if (lacking[0] != '\0')
		log_warnx(
		    "warning: a tier's default limits are not enforced where "
		    "this machine's cgroup v2 has no controller:%s",
		    lacking);
	close(cgroup);
	close(root);
}

int
bounds_watch(void)
{
	return memory_events;
}

static bool
has_happened(int events, const char *key)
{
	char text[256] = "";
	const char *found;

	return pread(events, text, sizeof(text) - 1, 0) > 0 &&
	    (found = strstr(text, key)) != NULL && found[strlen(key)] != '0';
}

bool
bounds_passed(const struct resource_limits *b)
{
	if (has_happened(memory_events, "\noom "))
		log_warnx("the sandbox passed its memory limit of %" PRIu64
			  " MiB",
		    b->memory >> 20);
	else if (has_happened(pids_events, "max "))
		log_warnx("the sandbox passed its pids limit of %u", b->pids);
	else
		return false;
	return true;
}
