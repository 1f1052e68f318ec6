/* The connections that a command leaves behind in the kernel. */
#ifndef FWD_ORPHAN_H
#define FWD_ORPHAN_H

#include "common/util.h"

/* Resets those that the name check has not let go. Failure is fatal. */
void orphans_reset(int diag_fd, uint64_t cgroup_id);
/* The same for another guard, of which only this table is left. */
void orphans_reset_stale(int diag_fd, const char *table);

#endif
