/* The connections that a command leaves behind in the kernel. */
#ifndef FWD_ORPHAN_H
#define FWD_ORPHAN_H

#include "common/util.h"

/* Resets those that the name check has not let go. Failure is fatal. */
void orphans_reset(int diag_fd, uint64_t cgroup_id);

#endif
