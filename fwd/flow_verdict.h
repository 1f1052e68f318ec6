/* Applies the NFQUEUE verdicts and conntrack marks that flowd asks for. */
#ifndef FWD_FLOW_VERDICT_H
#define FWD_FLOW_VERDICT_H

#include "common/role.h"
#include "fwd/nfbind.h"
#include "proto/flow.h"

/* Binds the socket to an NFLOG group and a queue, unless a previous fwd has. */
void flow_verdict_start(int fd, struct nf_targets *);
/* Returns flowd's entry for fwd's table of peers. */
struct peer flow_verdict_peer(void);

#endif
