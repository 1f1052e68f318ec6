/*
 * Looking at the machine. picket-host takes the baseline with these, and the
 * probe compares with it. All return false with errno if they cannot see it
 * all.
 */
#ifndef MONITOR_SURVEY_SURVEY_H
#define MONITOR_SURVEY_SURVEY_H

#include "proto/host.h"

#define PIN_FILE_MAX (256 * 1024)

/* What is missing has a digest too. */
bool pin_digest(const struct pin *, uint8_t digest[DIGEST_SIZE]);

/* Leaves out the mounts that come and go on a machine left to itself. */
typedef void mount_fn(const struct mount_mark *, uint64_t id, void *arg);
bool survey_mounts(mount_fn *, void *arg);

/* Returns the `diag` socket that the rest need. Failure is fatal. */
int survey_open(void);

typedef void listener_fn(const struct listener *, uint64_t cgroup, void *arg);
bool survey_listeners(int diag, listener_fn *, void *arg);

#define LISTENER_TEXT_MAX (INET6_ADDRSTRLEN + sizeof("tcp://[]:65535"))
const char *listener_to_text(const struct listener *,
    char text[LISTENER_TEXT_MAX]);

#endif
