/* Having the monitor guard one command, from start to end. */
#ifndef COMMON_RUN_MONITOR_H
#define COMMON_RUN_MONITOR_H

#include <sys/types.h>

#include "proto/launch.h"

struct monitor_result {
	pid_t pid;
	int report_fd; /* takes the report */
	bool begun;
	bool ended;
	struct msg_guard_ended end;
};

/*
 * As root. Passes signals on, and clears up after a monitor that dies. The flow
 * log may be -1.
 */
struct monitor_result monitor_run(int plan, int flow_log, char *const *command);

#endif
