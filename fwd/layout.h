#ifndef FWD_LAYOUT_H
#define FWD_LAYOUT_H

#include "fwd/nfbind.h"
#include "fwd/snapshot.h"
#include "proto/firewall.h"

/*
 * Builds all sets, chains and rules in `table`, without sending them to the
 * kernel. The snapshot is empty for a command's scope.
 */
void layout_build(const struct plan *, const struct msg_firewall *,
    const struct nf_targets *, const struct snapshot *);

#endif
