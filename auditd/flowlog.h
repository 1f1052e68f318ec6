/*
 * The flow log, events.jsonl, which gets a line for each new attempt and each
 * new finding as it happens.
 */
#ifndef AUDITD_FLOWLOG_H
#define AUDITD_FLOWLOG_H

#include "auditd/evidence.h"

/* Sets the log's file. Until then, the other two functions do nothing. */
void flowlog_open(int fd);
void flowlog_attempt(const struct attempt_counter *);
void flowlog_finding(const struct finding *);

#endif
