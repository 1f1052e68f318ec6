/* Asking the probe who was behind an attempt. */
#ifndef AUDITD_TRACE_H
#define AUDITD_TRACE_H

#include "auditd/evidence.h"

/* Sets up the probe as a peer. */
void trace_init(void);
/*
 * Has the sender of that packet named in the attempt's row, if it can be.
 * `hold` is flowd's, or 0.
 */
void trace_flow(const struct attempt *, const struct five_tuple *,
    uint64_t hold);
/* Starts on that for a packet whose row is not known yet. */
void trace_ends(const struct five_tuple *);

/* Handlers for dnsd's MSG_QUERY_SEEN and fwd's MSG_PACKET_HELD. */
bool trace_on_query(const struct message *);
bool trace_on_packet(const struct message *);

#endif
