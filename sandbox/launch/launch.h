/* What the files of picket-sandbox, the sandbox's launcher, share. */
#ifndef SANDBOX_LAUNCH_LAUNCH_H
#define SANDBOX_LAUNCH_LAUNCH_H

#include "common/exec_request.h"
#include "common/role.h"
#include "proto/sandbox.h"

/*
 * The root is built on a tmpfs at STAGING, in our own mount namespace. That
 * lies in a tmpfs of the machine's root, at PRIVATE. No mount entry may lie
 * under /sys, so they hide none.
 */
#define PRIVATE	      "/sys/fs"
#define DENIED_FILE   PRIVATE "/denied-file"
#define DENIED_FOLDER PRIVATE "/denied-folder"
#define STAGING	      PRIVATE "/staging"
#define STAGING_ROOT  STAGING "/root"

/* limits.c */
/* Writes the text to a file in /proc or in a cgroup. */
bool write_setting(int folder, const char *name, const char *text);
/* Sets the limits of our cgroup, and on open files. Call it as root. */
void limits_apply(const struct resource_limits *);
/* Returns memory.events, which raises POLLPRI when it changes, or -1. */
int limits_memory_events(void);
/* If the kernel has enforced a limit, logs which one and returns true. */
bool limits_exceeded(const struct resource_limits *);

/* userns.c: drops root by entering a user namespace that maps only the user. */
void userns_enter(const struct plan *);

/* rootfs.c: builds the sandbox's root at STAGING_ROOT. */
void rootfs_build(const struct mount_table *, int init,
    const struct address *stub);
/* Returns true if the entry needs a mount inside gVisor, besides ours. */
bool rootfs_needs_mount(const struct mount_table *, const struct mount_entry *);
/* Returns the path that runsc is to mount the entry from, in static memory. */
const char *rootfs_mount_source(const struct mount_entry *);

/* runsc.c: opens the runsc executable. Call it as root. */
int runsc_open(void);
/* Starts runsc on the root that was built, and returns its pid. */
pid_t runsc_start(int runsc, const struct mount_table *,
    const int init_fds[INIT_FD_COUNT]);

#endif
