#ifndef FWD_MACHINE_H
#define FWD_MACHINE_H

#include "fwd/snapshot.h"
#include "proto/firewall.h"

void machine_chains(const struct plan *, const struct msg_firewall *,
    const struct snapshot *);

#endif
