/*
 * Has auditd identify the process that sent a query. Only the first query for a
 * name in HOLD_MEMORY_MS is sent to auditd, and only a refusal is delayed.
 */
#ifndef DNSD_ATTRIBUTION_H
#define DNSD_ATTRIBUTION_H

#include "dnsd/request.h"

/* As request_refuse(), but a first refusal is held; see common/hold.h. */
void attribution_refuse(const struct request *, enum verdict, int rcode,
    uint64_t now);
/* For a query that audit mode answers and block mode would refuse. */
void attribution_would_refuse(const struct request *, enum verdict,
    uint64_t now);
/* For an allowed query that waits for the upstream. */
void attribution_allowed(const struct request *, uint64_t now);

#endif
