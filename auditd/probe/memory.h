/* Checking that the runner's memory stays closed. */
#ifndef AUDITD_PROBE_MEMORY_H
#define AUDITD_PROBE_MEMORY_H

#include <stdbool.h>

/* Calls `report` once for each Listener or Worker that is open to the job. */
void memory_check(void (*report)(const char *what, const char *happened));
/* True for a directory that picket-runnerd mounts when a Worker starts. */
bool memory_owns_mount(const char *path);

#endif
