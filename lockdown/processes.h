/* A snapshot of the machine's processes. */
#ifndef LOCKDOWN_PROCESSES_H
#define LOCKDOWN_PROCESSES_H

#include "common/proc.h"

struct process {
	pid_t pid;
	struct proc_status status;
	bool
	    is_exempt; /* it is Picket, starts it, or is an ancestor of those */
};

/* Takes a new snapshot, which overwrites the last. */
const struct process *processes_scan(size_t *count);
/* Returns NULL if the parent is not in the snapshot. */
const struct process *process_parent(const struct process *);
/* True if that is its real, effective or saved uid. */
bool process_has_uid(const struct process *, uid_t);
/*
 * True if an entry of /proc/PID/`file` matches the fnmatch(3) pattern. The
 * entries of "cgroup" are lines, and those of any other file end in a NUL.
 */
bool process_file_has(const struct process *, const char *file,
    const char *pattern);

#endif
