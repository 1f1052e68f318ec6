/*
 * dnsd's part in storage authorisation; see proto/storage.h. Each query for a
 * storage account waits until its sender is identified, even if the answer is
 * in the cache.
 */
#ifndef DNSD_STORAGE_H
#define DNSD_STORAGE_H

#include "dnsd/request.h"

typedef void verdict_fn(const struct request *, enum verdict, uint64_t now);

/* Calls `then` exactly once, possibly before it returns. */
void storage_authorise(const struct request *, uint64_t now, verdict_fn *then);
/* The handler for the resolver's MSG_STORAGE_AUTH. */
bool storage_on_reply(const struct message *);
/*
 * True if the query is for storage_authorise(). An account that is always open
 * is answered in any case, but the report says whether a step asked for one.
 */
bool storage_needs_sender(const struct question *, enum verdict);

#endif
