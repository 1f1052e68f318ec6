/* Checks the names in a head against the bindings that fwd made from DNS
 * answers. */
#ifndef FLOWD_CHECK_H
#define FLOWD_CHECK_H

#include "common/role.h"
#include "flowd/head.h"
#include "flowd/segment.h"
#include "proto/flow.h"

/* Handles MSG_BINDINGS. */
bool check_on_bindings(const struct message *);
/* Returns VERDICT_ALLOWED if the bytes read so far may go to the server. `name`
 * gets the name to report, or is zeroed. */
enum verdict check_head(const struct segment *, enum head_status,
    const struct head *, struct name *name);

#endif
