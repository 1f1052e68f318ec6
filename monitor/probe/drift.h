/* Noticing that the machine is no longer as the lockdown left it. */
#ifndef MONITOR_PROBE_DRIFT_H
#define MONITOR_PROBE_DRIFT_H

#include "proto/host.h"

/* Opens what the checks need. Call it before confine(). */
void drift_init(void);
/* The handler for MSG_BASELINE, which starts them. */
bool drift_take_baseline(const struct message *);
/* The handler for MSG_LOOK. */
bool drift_on_look(const struct message *);

#endif
