#ifndef FLOWD_FLOW_H
#define FLOWD_FLOW_H

#include "flowd/segment.h"
#include "proto/msg.h"

/* Passes a segment to its connection. A queued one gets exactly one verdict,
 * either at once or later. */
void flows_take(const struct segment *);
/* The handler for dnsd's MSG_TARGET_JUDGED. */
bool flows_on_verdict(const struct message *);

#endif
