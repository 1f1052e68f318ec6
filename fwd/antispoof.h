#ifndef FWD_ANTISPOOF_H
#define FWD_ANTISPOOF_H

#include "common/policy/plan.h"

void antispoof_chains(const struct plan *);
/*
 * Adds the checks to the current chain, which must run before conntrack and
 * NAT.
 */
void antispoof_output(void);

#endif
