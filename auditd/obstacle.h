/* Finds out why no allowlist line would let a refused attempt pass. */
#ifndef AUDITD_OBSTACLE_H
#define AUDITD_OBSTACLE_H

#include "auditd/evidence.h"

enum obstacle obstacle_of_query(const struct attempt *);
enum obstacle obstacle_of_connection(const struct attempt *,
    const struct address *destination);
/* True if a "deny host" or "ask host" rule would take precedence over this. */
bool obstacle_overrides(const struct rule *);
/* The same for a destination that a proxy was asked for. */
enum obstacle obstacle_of_target(const struct attempt *,
    const struct address *or_zero);

#endif
