/*
 * Recognising Runner.Worker, the process of GitHub's runner that runs a job's
 * steps.
 *
 * The test is by process name, which can be read even where /proc/PID/exe
 * cannot. Any process can take that name, so the test alone may only be a
 * reason to refuse something. The probe, which gives the Worker a right, also
 * verifies its executable, its parent and its uid.
 */
#ifndef COMMON_RUNNER_H
#define COMMON_RUNNER_H

#include "common/proc.h"

#define RUNNER_WORKER	"Runner.Worker"
#define RUNNER_LISTENER "Runner.Listener" /* the Worker's parent */

bool runner_is_worker(const struct proc_status *);
/* True if a Worker is among the ancestors of that process. */
bool runner_worker_is_ancestor(pid_t);

#endif
