/* Counts the job's queries and connections, one counter for each attempt. */
#ifndef AUDITD_ATTEMPTS_H
#define AUDITD_ATTEMPTS_H

#include "auditd/evidence.h"

/* True for every refusal but that of a query type, which no rule can allow. */
bool verdict_is_violation(enum verdict);
/*
 * Sorts the job's refusals first and those of system services last, and then by
 * destination, so that the attempts of one row of the report are adjacent.
 */
int attempt_compare(const struct attempt *, const struct attempt *);
/* The same order, but returns 0 for any two attempts that share a row. */
int attempt_compare_row(const struct attempt *, const struct attempt *);

/* Indexes the counters that survived a restart. Call evidence_open() first. */
void attempts_open(void);
/* Returns the attempt's counter, or NULL if it has none. */
struct attempt_counter *attempts_find(const struct attempt *);
/*
 * Adds to the attempt's counter. A new attempt also goes to the flow log.
 * Returns false if there is no room for another counter.
 */
bool attempts_count(const struct attempt *, uint64_t count);

#endif
