/* Knowing the true Runner.Worker from what a job may pass off as one. */
#ifndef AUDITD_PROBE_WORKER_H
#define AUDITD_PROBE_WORKER_H

#include "proto/storage.h"

/* Maps the ledger. Call it before confine(). */
void worker_init(void);
/* Pins the Worker, or starts to watch the runner's service. */
void worker_start(void);
/* The handler for the resolver's MSG_STORAGE_AUTH. */
bool worker_on_vouch(const struct message *);

#endif
