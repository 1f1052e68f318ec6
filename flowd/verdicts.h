/* Collects NFQUEUE verdicts and conntrack marks, and sends them in batches to
 * fwd, which has the capability to apply them. */
#ifndef FLOWD_VERDICTS_H
#define FLOWD_VERDICTS_H

#include "flowd/segment.h"
#include "proto/flow.h"

void verdicts_init(void);
/* Adds a verdict for a queued segment. It does nothing for an NFLOG copy. */
void verdicts_add_packet(const struct segment *, enum queue_action,
    enum flow_mark);
/* Adds marks for a connection, without a packet. */
void verdicts_add_marks(const struct five_tuple *, enum flow_mark);
/* Sends the batch. Every event handler that adds to it must end with this. */
void verdicts_flush(void);

#endif
