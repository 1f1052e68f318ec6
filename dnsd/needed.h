/*
 * Looks up the hosts that the runner itself needs (RULE_NEEDED) before dnsd
 * reports that it is ready. A host that does not resolve is reported, and the
 * start goes on, because a dead name must not leave the job unguarded.
 */
#ifndef DNSD_NEEDED_H
#define DNSD_NEEDED_H

#include <stdbool.h>

bool needed_any(void);
/* If there are such hosts, the first call begins what ends in role_ready(). */
void needed_resolve(void);

#endif
