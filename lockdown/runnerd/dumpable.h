/* Changing whether another process is dumpable. */
#ifndef LOCKDOWN_RUNNERD_DUMPABLE_H
#define LOCKDOWN_RUNNERD_DUMPABLE_H

#include "common/proc.h"

/* Has the process call prctl(PR_SET_DUMPABLE). Returns false with errno. */
bool dumpable_set(const struct proc_id *, bool dumpable);

#endif
