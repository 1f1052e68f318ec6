/* Replies to a query that the policy does not allow. */
#ifndef DNSD_REFUSAL_H
#define DNSD_REFUSAL_H

#include "dnsd/request.h"

/* As request_refuse(), but also ends the wait of a client that ignores it. */
void refusal_send(const struct request *, int rcode);
/* Call this for each query. A client that repeats one has seen its refusal. */
void refusal_on_query(const struct request *);

#endif
