/* Finding out whether a process listens on a socket that the job can reach. */
#ifndef AUDITD_PROBE_LISTENERS_H
#define AUDITD_PROBE_LISTENERS_H

#include "auditd/probe/processes.h"

/*
 * True if one of the processes has such a TCP or Unix socket open, or if the
 * sockets cannot be listed. `job_is_root` makes every Unix socket reachable.
 */
bool listeners_include(const struct pids *, bool job_is_root);

#endif
