/*
 * Decides when the report is written: once at the end for a command, and
 * repeatedly for a guarded machine.
 */
#ifndef AUDITD_PUBLISH_H
#define AUDITD_PUBLISH_H

#include "proto/chan.h"

void publish_init(void);
/* Starts a machine's first report. Call it when the guard becomes ready. */
void publish_first(void);
/* Schedules a machine's next report, or a command's notices. */
void publish_on_change(void);

/*
 * The handlers for the monitor's MSG_REFRESH_FIFO, MSG_REPORT_FD and MSG_STOP,
 * and for fwd's MSG_COUNTERS.
 */
bool publish_on_refresh_fifo(const struct message *);
bool publish_on_report_fd(const struct message *);
bool publish_on_stop(const struct message *);
bool publish_on_counters(const struct message *);

#endif
