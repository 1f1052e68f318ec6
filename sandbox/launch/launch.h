#ifndef SANDBOX_LAUNCH_LAUNCH_H
#define SANDBOX_LAUNCH_LAUNCH_H

#include "common/exec_request.h"
#include "common/role.h"
#include "proto/sandbox.h"

/* A tmpfs of our own goes here, where it hides no file that anyone shows. */
#define STAGE	   "/sys/fs"
#define STAGE_ROOT STAGE "/root"

/* bounds.c */
/* Writes one of the kernel's settings. */
bool put(int folder, const char *name, const char *text);
/* As root. Sets the limits of our cgroup. */
void bounds_apply(const struct resource_limits *);
/* Becomes readable with POLLPRI when the memory's events change, or is -1. */
int bounds_watch(void);
/* Names the limit, if the kernel has had to enforce one. */
bool bounds_passed(const struct resource_limits *);

/* become.c: leaves the machine's root for a namespace that maps the user. */
void become_user(const struct plan *);

/* root.c: makes STAGE_ROOT. */
void root_build(const struct mount_table *, int init,
    const struct address *stub);
/* Where runsc is to mount a sight from. The next call overwrites the text. */
const char *root_source(const struct mount_entry *);

/* runsc.c */
/* As root. */
int runsc_open(void);
pid_t runsc_start(int runsc, const struct mount_table *,
    const int passed[INIT_FD_COUNT]);

#endif
