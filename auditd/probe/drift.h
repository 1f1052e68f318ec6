/* Reporting drift: any difference between the machine and the baseline. */
#ifndef AUDITD_PROBE_DRIFT_H
#define AUDITD_PROBE_DRIFT_H

#include "proto/lockdown.h"

/* Opens a sock_diag socket. Must be called before confine(). */
void drift_init(void);
/* The handler for MSG_BASELINE, which starts the periodic scans. */
bool drift_on_baseline(const struct message *);
/* The handler for MSG_CHECK_DRIFT, which starts a scan at once. */
bool drift_on_check(const struct message *);

#endif
