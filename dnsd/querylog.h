/*
 * Sends auditd the queries and answers for its report. Repeats are counted here
 * and sent on a timer, so that no query waits for auditd and a flood of queries
 * cannot keep it busy.
 */
#ifndef DNSD_QUERYLOG_H
#define DNSD_QUERYLOG_H

#include "proto/dns.h"

void querylog_init(void);
void querylog_query(const struct question *, enum verdict, uint32_t cgroup);
/* Lets the report show this name for connections to the answer's addresses. */
void querylog_answer(const struct name *, const struct msg_answer *);
/* Reports a listed name that does not resolve. */
void querylog_unresolved(const struct name *);
/* Sends all the remaining counts, without a rate limit. For when dnsd stops. */
void querylog_finish(void);

#endif
