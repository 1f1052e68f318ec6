/* events.jsonl: a line for each new sighting and finding, as it happens. */
#ifndef AUDITD_FLOWLOG_H
#define AUDITD_FLOWLOG_H

#include "auditd/evidence.h"

/* Until this is called, nothing is written. */
void flowlog_open(int fd);
void flowlog_sighting(const struct sighting *);
void flowlog_finding(const struct finding *);

#endif
