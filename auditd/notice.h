/*
 * Under "picket exec", tells the user of each refused destination as it
 * happens. The monitor prints the lines.
 */
#ifndef AUDITD_NOTICE_H
#define AUDITD_NOTICE_H

/* Starts a short timer, after which new refusals are announced. */
void notice_schedule(void);

#endif
