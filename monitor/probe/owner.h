/* From a socket to its process, and what may be said of that. */
#ifndef MONITOR_PROBE_OWNER_H
#define MONITOR_PROBE_OWNER_H

#include "proto/probe.h"

/* Call it before confine(). */
void owner_init(void);
/* The handler for auditd's MSG_WHO. */
bool owner_on_who(const struct message *);

#endif
