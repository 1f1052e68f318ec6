/*
 * runsc runs in a user namespace that maps only the caller, as 0. So gVisor
 * sees the caller's files as owned by 0, and everyone else's as owned by the
 * overflow id. A second user namespace, inside gVisor, reverses that: 0 becomes
 * the caller's id again, and the overflow id becomes root.
 */
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <err.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "sandbox/init/init.h"

#define OVERFLOW_ID 65534U
#define BIT(cap)    (UINT64_C(1) << CAP_##cap)

/* The sandbox's root gets the capabilities that root has in a container. */
static const uint64_t root_capabilities = BIT(CHOWN) | BIT(DAC_OVERRIDE) |
    BIT(FOWNER) | BIT(FSETID) | BIT(KILL) | BIT(MKNOD) | BIT(NET_BIND_SERVICE) |
    BIT(SETFCAP) | BIT(SETGID) | BIT(SETPCAP) | BIT(SETUID) | BIT(SYS_CHROOT);

static void
map_range(FILE *map, unsigned inner, unsigned outer, unsigned count)
{
	if (count > 0)
		fprintf(map, "%u %u %u\n", inner, outer, count);
}

/* Writes that id map. Every other id up to the overflow id maps to itself. */
static void
write_map(pid_t pid, const char *name, unsigned id)
{
	unsigned below = MIN(id, OVERFLOW_ID);
	char path[64];
	FILE *map;

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	if ((map = fdopen(open(path, O_WRONLY), "w")) == NULL)
		err(EXIT_PICKET, "%s", path);
	map_range(map, id, 0, 1);
	if (id != 0) {
		map_range(map, 0, OVERFLOW_ID, 1);
		map_range(map, 1, 1, below - 1);
	}
	if (id < OVERFLOW_ID)
		map_range(map, id + 1, id + 1, OVERFLOW_ID - id - 1);
	if (id != OVERFLOW_ID)
		map_range(map, OVERFLOW_ID, id != 0 ? id : OVERFLOW_ID, 1);
	if (fclose(map) == EOF)
		err(EXIT_PICKET, "%s", path);
}

pid_t
userns_fork(uid_t uid, gid_t gid)
{
	int mapped[2];
	pid_t pid;
	char byte;

	if (pipe(mapped) == -1 ||
	    (pid = syscall(SYS_clone, CLONE_NEWUSER | SIGCHLD, 0, 0, 0, 0)) ==
		-1)
		err(EXIT_PICKET, "cannot make a user namespace");
	if (pid != 0) {
		write_map(pid, "uid_map", uid);
		write_map(pid, "gid_map", gid);
		close(mapped[0]);
		close(mapped[1]);
		return pid;
	}
	close(mapped[1]);
	if (read(mapped[0], &byte, 1) != 0 || setresgid(0, 0, 0) == -1 ||
	    setresuid(0, 0, 0) == -1)
		err(EXIT_PICKET, "cannot become the sandbox's root");
	close(mapped[0]);
	for (int cap = 0; cap <= CAP_LAST_CAP; cap++) {
		if (!(root_capabilities >> cap & 1))
			prctl(PR_CAPBSET_DROP, cap, 0, 0, 0);
	}
	return 0;
}
