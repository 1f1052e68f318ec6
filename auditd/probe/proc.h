/* Reading /proc. A process may end at any moment, so any of this may fail. */
#ifndef AUDITD_PROBE_PROC_H
#define AUDITD_PROBE_PROC_H

#include <sys/stat.h>

#include <dirent.h>
#include <limits.h>
#include <stdio.h>

#include "common/util.h"

#define PIDS_MAX 65536

struct pids {
	size_t count;
	pid_t list[PIDS_MAX];
};

/* The root of cgroup v2, or -1. */
extern int cgroups;

/* Call it before confine(). */
void proc_init(void);
/* opendir(3), from another folder. */
DIR *open_folder(int parent, const char *name);

/* Both leave the youngest last, and fail if there are too many. */
bool proc_list(struct pids *);
bool proc_list_cgroup(struct pids *, const char *name);

struct process {
	pid_t pid;
	pid_t parent;
	uint64_t born; /* in clock ticks; with the pid, it is an identity */
};

bool proc_read(pid_t, struct process *);
/* A parent that is younger than its child is a reused pid, and fails. */
bool proc_parent(const struct process *, struct process *parent);
/* -1 unless the real, effective and saved ids are the same. */
uid_t proc_uid(pid_t);
/* The path of its executable. Returns the last part of that, or NULL. */
const char *proc_exe(pid_t, char path[PATH_MAX]);

/* For /proc/PID/`name`. */
FILE *proc_open(pid_t, const char *name);
bool proc_stat(pid_t, const char *name, struct stat *);
/* The number of its namespace, for a name such as "ns/net"; or 0. */
ino_t proc_namespace(pid_t, const char *name);

/* Has it a descriptor for that socket? It says no once the deadline is past. */
bool proc_holds(pid_t, uint32_t inode, uint64_t deadline);

#endif
