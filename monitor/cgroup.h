/* Creating a command's cgroup, and removing those that dead monitors left. */
#ifndef MONITOR_CGROUP_H
#define MONITOR_CGROUP_H

#include "common/util.h"

/* Kills and removes the stale cgroups. Must be called before the others. */
void cgroups_remove_stale(void);
/* True if the token is of this cgroup namespace, and its cgroup is missing. */
bool cgroup_is_gone(uint64_t token);
/*
 * Creates the command's cgroup, which is locked until we exit and is removed
 * then. Returns its descriptor, and puts its token and id in `firewall`.
 */
int cgroup_create(void);

#endif
