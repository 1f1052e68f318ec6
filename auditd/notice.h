/* For "picket exec": a line for each refused destination, as it happens. */
#ifndef AUDITD_NOTICE_H
#define AUDITD_NOTICE_H

/* Has the new sightings looked at soon. */
void notice_news(void);

#endif
