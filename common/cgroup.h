/* Finding the cgroup v2 tree, and killing the processes of a cgroup. */
#ifndef COMMON_CGROUP_H
#define COMMON_CGROUP_H

#include <stdbool.h>

/* A guarded command's cgroup lies directly under the root, with this prefix. */
#define CGROUP_PREFIX "picket-"

bool cgroup_is_pickets(const char *name);
/* Opens the root of the cgroup v2 tree, or returns -1. */
int cgroup_root_open(void);
/*
 * Kills every process in the cgroup whose directory is `fd`, and waits for them
 * to exit. Returns false if one is left after ten seconds.
 */
bool cgroup_kill(int fd);
/* Opens the caller's cgroup with O_PATH, or returns -1. */
int cgroup_open_own(int root);
/*
 * Moves the processes of the cgroup whose directory is `fd` into the caller's
 * own. It gives up on any that are left after ten seconds.
 */
void cgroup_release(int fd);

#endif
