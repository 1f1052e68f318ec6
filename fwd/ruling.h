/* Carrying out what flowd makes of a connection's first packets. */
#ifndef FWD_RULING_H
#define FWD_RULING_H

#include "fwd/layout.h"
#include "proto/flow.h"
#include "common/role.h"

/* Binds the socket's log and queue, unless an earlier life has. */
void rulings_start(int fd, struct taps *);
/* For fwd's table of peers. */
struct peer rulings_peer(void);

#endif
