/* What /proc/PID/status says of a process. */
#ifndef COMMON_PROC_H
#define COMMON_PROC_H

#include <sys/types.h>

#include <stdbool.h>

struct status {
	char name[64];
	pid_t parent;
	uid_t uids[3]; /* real, effective and saved */
};

/* False, with errno, if unreadable. ESRCH if all its threads have ended. */
bool status_read(pid_t, struct status *);

#endif
