/* Finding the process that has a socket open, and describing it. */
#ifndef AUDITD_PROBE_OWNER_H
#define AUDITD_PROBE_OWNER_H

#include "auditd/probe/processes.h"
#include "proto/probe.h"

/*
 * Finds the process that sent a packet. Returns true only if no other process
 * can have sent it, and its socket is in our network namespace.
 */
bool owner_find_certain(const struct msg_find_actor *, struct proc_id *);
/* The handler for auditd's MSG_FIND_ACTOR. */
bool owner_on_find_actor(const struct message *);

#endif
