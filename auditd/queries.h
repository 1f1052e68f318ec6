/* Counts the job's DNS queries, and caches the addresses in their answers. */
#ifndef AUDITD_QUERIES_H
#define AUDITD_QUERIES_H

#include "proto/chan.h"

/* The handlers for MSG_QUERIES and MSG_RESOLVED. */
bool queries_on_counts(const struct message *);
bool queries_on_resolved(const struct message *);

#endif
