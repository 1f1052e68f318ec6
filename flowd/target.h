/* Judges the destinations that a proxy is asked for. */
#ifndef FLOWD_TARGET_H
#define FLOWD_TARGET_H

#include "proto/flow.h"

/* Returns true if an entry lists the address, or its network, on that port. */
bool target_is_listed(const struct address *, uint16_t port);
/*
 * Returns false if only dnsd can judge the target, because it needs a wildcard
 * budget, the user's reply or storage authorisation.
 */
bool target_judge(const struct target *, enum verdict *);

#endif
