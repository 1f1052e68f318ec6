/* Having the monitor guard one command, from start to end. */
#ifndef PROTO_GUARDED_H
#define PROTO_GUARDED_H

#include <sys/types.h>

#include "proto/launch.h"

struct monitor {
	pid_t pid;
	int ledger; /* takes the report */
	bool begun;
	bool ended;
	struct msg_ended end;
};

/*
 * As root. Passes signals on, and clears up after a monitor that dies. The flow
 * log may be -1.
 */
struct monitor monitor_run(int plan, int flow_log, char *const *command);

#endif
