/*
 * The actors of each row of the report: the processes that made its attempts.
 */
#ifndef AUDITD_ACTORS_H
#define AUDITD_ACTORS_H

#include <jansson.h>

#include "auditd/evidence.h"

/* Indexes the actors that survived a restart. Call evidence_open() first. */
void actors_open(void);
/* Counts one attempt for this actor, in the attempt's row. */
void actors_count(const struct attempt *, const struct actor *);
/*
 * Returns "actors" for the attempt's row. If no process was identified, the
 * list has one unknown actor with a count of `total`.
 */
json_t *actors_describe(const struct attempt *, uint64_t total);

#endif
