#ifndef COMMON_CGROUP_H
#define COMMON_CGROUP_H

/* Opens the root of the cgroup v2 tree, or returns -1. */
int cgroup_root_open(void);

#endif
