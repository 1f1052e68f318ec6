#ifndef FLOWD_FLOW_H
#define FLOWD_FLOW_H

#include "flowd/segment.h"

void flows_init(void);
/* Passes a segment to its connection. A queued one gets exactly one verdict,
 * either at once or later. */
void flows_take(const struct segment *);
/* Forgets all connections, and resets those that have buffered segments. */
void flows_forget(void);

#endif
