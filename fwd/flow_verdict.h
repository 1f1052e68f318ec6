/* Carrying out what flowd makes of a connection's first packets. */
#ifndef FWD_FLOW_VERDICT_H
#define FWD_FLOW_VERDICT_H

#include "common/role.h"
#include "fwd/nfbind.h"
#include "proto/flow.h"

/* Binds the socket's log and queue, unless an earlier life has. */
void flow_verdict_start(int fd, struct nf_targets *);
/* For fwd's table of peers. */
struct peer flow_verdict_peer(void);

#endif
