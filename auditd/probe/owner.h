/* From a socket to its process, and what may be said of that. */
#ifndef AUDITD_PROBE_OWNER_H
#define AUDITD_PROBE_OWNER_H

#include "auditd/probe/processes.h"
#include "proto/probe.h"

/* True only if one process on the host, and no other, can have sent that. */
bool owner_find_certain(const struct msg_find_actor *, struct proc_id *);
/* The handler for auditd's MSG_FIND_ACTOR. */
bool owner_on_who(const struct message *);

#endif
