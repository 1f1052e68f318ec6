/* Telling the real Runner.Worker from a process of the job that imitates it. */
#ifndef AUDITD_PROBE_WORKER_H
#define AUDITD_PROBE_WORKER_H

#include "proto/storage.h"

/* Maps the persistent state. Must be called before confine(). */
void worker_init(void);
/* Finds the Worker to track, or starts to watch the runner's service. */
void worker_start(void);
/* The handler for the resolver's MSG_STORAGE_AUTH. */
bool worker_on_storage_auth(const struct message *);

#endif
