/*
 * Refuses to start if the job already has a root process, which would outlive
 * the lockdown. Other root processes below the job's user are only reported.
 */
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/role.h"
#include "common/runner.h"
#include "lockdown/job.h"
#include "lockdown/processes.h"
#include "lockdown/stage.h"
#include "proto/event.h"

#define PROCESSES_MAX 65536
#define DEPTH_MAX     1024 /* pids are reused, so a scan can show a loop */

/* Sorted by pid, as /proc lists them. */
static struct process processes[PROCESSES_MAX];
static size_t nprocesses;

/* It is no failure if a process has exited, or is closed even to root. */
static void
fail_unless_gone(pid_t pid)
{
	if (errno != ENOENT && errno != ESRCH && errno != EACCES)
		fatal("cannot read /proc/%d", pid);
}

bool
process_file_has(const struct process *p, const char *name, const char *pattern)
{
	int delimiter = strcmp(name, "cgroup") == 0 ? '\n' : '\0';
	FILE *file = proc_open(p->pid, name);
	char *entry = NULL;
	bool found = false;
	size_t size = 0;

	if (file == NULL) {
		fail_unless_gone(p->pid);
		return false;
	}
	while (!found && getdelim(&entry, &size, delimiter, file) != -1)
		found = fnmatch(pattern, entry, 0) == 0;
	free(entry);
	fclose(file);
	return found;
}

bool
process_has_uid(const struct process *p, uid_t uid)
{
	const uid_t *uids = p->status.uids;

	return uids[0] == uid || uids[1] == uid || uids[2] == uid;
}

static bool
add_process(pid_t pid, void *arg)
{
	struct process p = { .pid = pid };

	if (nprocesses == PROCESSES_MAX)
		fatalx("there are too many processes to look through");
	if (proc_read_status(pid, &p.status))
		processes[nprocesses++] = p;
	else
		fail_unless_gone(pid);
	return true;
}

const struct process *
processes_scan(size_t *count)
{
	nprocesses = 0;
	if (!proc_for_each(add_process, NULL))
		fatal("cannot read /proc");
	*count = nprocesses;
	return processes;
}

static int
compare_pid(const void *pid, const void *p)
{
	return *(const pid_t *)pid - ((const struct process *)p)->pid;
}

const struct process *
process_parent(const struct process *p)
{
	return bsearch(&p->status.parent, processes, nprocesses, sizeof(*p),
	    compare_pid);
}

static const struct process *
find_ancestor(const struct process *p, bool (*is)(const struct process *))
{
	for (int i = 0; i < DEPTH_MAX && (p = process_parent(p)) != NULL; i++) {
		if (is(p))
			return p;
	}
	return NULL;
}

static bool
is_worker(const struct process *p)
{
	return runner_is_worker(&p->status);
}

/* The runner sets this in a job's processes, to find orphans afterwards. */
static bool
has_tracking_id(const struct process *p)
{
	return process_file_has(p, "environ", "RUNNER_TRACKING_ID=?*");
}

static bool
is_job_user(const struct process *p)
{
	return process_has_uid(p, job.account.uid) && !process_has_uid(p, 0);
}

static bool
is_monitor(const struct process *p)
{
	return p->pid == getppid();
}

/* True for Picket's own processes, and for a command that is starting it. */
static bool
is_picket(const struct process *p)
{
	if (is_monitor(p) || find_ancestor(p, is_monitor) != NULL ||
	    strcmp(p->status.name, "picket") == 0)
		return true;
	if (fnmatch("@(sudo?(-rs|.ws)|systemctl|systemd-run)", p->status.name,
		FNM_EXTMATCH) != 0)
		return false;
	/* It may be exiting already, and its command line is then empty. */
	return process_file_has(p, "cmdline", "*picket*") ||
	    !process_file_has(p, "cmdline", "*");
}

static void
mark_exempt(const struct process *p)
{
	for (; p != NULL && !p->is_exempt; p = process_parent(p))
		processes[p - processes].is_exempt = true;
}

static void
check_root_process(const struct process *p, bool report)
{
	const struct process *above = find_ancestor(p, is_worker);
	bool is_jobs = above != NULL || has_tracking_id(p) ||
	    find_ancestor(p, has_tracking_id) != NULL;

	if (is_jobs && !job.keeps_sudo)
		fatalx(
		    "the job already has a root process, %s (PID %d); let it "
		    "end first, or use --sudo-policy unsafe_preserve",
		    p->status.name, p->pid);
	if (above == NULL)
		above = find_ancestor(p, is_job_user);
	if (above != NULL && report)
		inventory_send(self.monitor, INVENTORY_ROOT_PROCESS,
		    "%s (PID %d) under %s", p->status.name, p->pid,
		    above->status.name);
}

static void
check_root_processes(bool report)
{
	size_t count;
	const struct process *all = processes_scan(&count);

	for (size_t i = 0; i < count; i++) {
		if (process_has_uid(&all[i], 0) && is_picket(&all[i]))
			mark_exempt(&all[i]);
	}
	/*
	 * Go from the newest, to name a command instead of the sudo above it.
	 */
	for (size_t i = count; i-- > 0;) {
		if (process_has_uid(&all[i], 0) && !all[i].is_exempt)
			check_root_process(&all[i], report);
	}
}

static void
processes_check(void)
{
	check_root_processes(false);
}

/* Check again, since the job still had sudo between check and apply. */
static void
processes_verify(void)
{
	check_root_processes(true);
}

const struct stage stage_processes = {
	.name = "processes",
	.check = processes_check,
	.verify = processes_verify,
};
