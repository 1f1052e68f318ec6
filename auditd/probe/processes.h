/* Listing processes, and finding out whose they are and what they have open. */
#ifndef AUDITD_PROBE_PROCESSES_H
#define AUDITD_PROBE_PROCESSES_H

#include "common/proc.h"

#define PIDS_MAX 65536

struct pids {
	size_t count;
	pid_t list[PIDS_MAX];
};

/* A descriptor for the root of cgroup v2, or -1. */
extern int cgroup_root;

/* Must be called before confine(). */
void processes_init(void);

/*
 * List all processes, or those of a cgroup under the root. The newest usually
 * come last. Both fail if there are more than fit.
 */
bool pids_list_all(struct pids *);
bool pids_list_cgroup(struct pids *, const char *name);

/* Returns -1 unless the real, effective and saved uids are the same. */
uid_t process_uid(pid_t);
/*
 * Copies a variable of the process's environment. Returns false if it is unset,
 * does not fit, or has a character other than ACTOR_LETTERS.
 */
bool process_getenv(pid_t, const char *name, char *value, size_t size);
/* True if the process has that socket open. False once the deadline passes. */
bool process_has_socket(pid_t, uint32_t inode, uint64_t deadline);

#endif
