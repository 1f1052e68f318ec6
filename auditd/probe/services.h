/* Proving that a cgroup is a system service, which does nothing for the job. */
#ifndef AUDITD_PROBE_SERVICES_H
#define AUDITD_PROBE_SERVICES_H

#include "proto/probe.h"

/* Starts to watch for services. Call cgroups_init() first. */
void services_start(void);
/* The handler for auditd's MSG_FIND_SERVICE. */
bool services_on_find(const struct message *);

#endif
