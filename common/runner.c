#include <string.h>

#include "common/runner.h"

bool
runner_is_worker(const struct proc_status *status)
{
	return strcmp(status->name, RUNNER_WORKER) == 0;
}

bool
runner_worker_is_ancestor(pid_t pid)
{
	struct proc_status status;

	if (!proc_read_status(pid, &status))
		return false;
	for (int i = 0;
	     i < PROC_ANCESTORS_MAX && proc_read_status(status.parent, &status);
	     i++) {
		if (runner_is_worker(&status))
			return true;
	}
	return false;
}
