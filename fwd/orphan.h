/*
 * An orphan is a TCP socket whose process has exited. The kernel still sends
 * what was written to it, so once the guard's table is deleted, bytes that the
 * name check never allowed would leave. fwd therefore resets such sockets
 * before it deletes a command's table.
 */
#ifndef FWD_ORPHAN_H
#define FWD_ORPHAN_H

#include "common/policy/plan.h"

/* True for a command whose name check is on, in block mode. */
bool orphans_need_reset(const struct plan *);
/* Resets the cgroup's connections that are under check. Failure is fatal. */
void orphans_reset(int diag_fd, uint64_t cgroup_id);

/*
 * Stores the cgroup id in the comment of the table that is being built. If this
 * guard is killed, the guard that deletes its table finds the id there.
 */
void orphans_note_cgroup(uint64_t cgroup_id);
/* As orphans_reset(), for the cgroup in another table's comment, if any. */
void orphans_reset_stale(int diag_fd, const char *table);

#endif
