#ifndef FLOWD_FLOW_H
#define FLOWD_FLOW_H

#include "flowd/segment.h"

/* Passes a segment to its connection. A queued one gets exactly one verdict,
 * either at once or later. */
void flows_take(const struct segment *);

#endif
