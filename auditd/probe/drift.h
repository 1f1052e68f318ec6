/* Noticing that the machine is no longer as the lockdown left it. */
#ifndef AUDITD_PROBE_DRIFT_H
#define AUDITD_PROBE_DRIFT_H

#include "proto/lockdown.h"

/* Opens what the checks need. Call it before confine(). */
void drift_init(void);
/* The handler for MSG_BASELINE, which starts them. */
bool drift_take_baseline(const struct message *);
/* The handler for MSG_CHECK_DRIFT. */
bool drift_on_look(const struct message *);

#endif
