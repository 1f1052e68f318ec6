/* Root's processes: the job must not have one already. */
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/runner.h"
#include "lockdown/lockdown.h"

#define PROCESSES_MAX 65536
#define DEPTH_MAX     1024 /* pids are reused, so a scan can show a loop */

/* In the order of their pids, which is that of /proc. */
static struct process processes[PROCESSES_MAX];
static size_t nprocesses;

/* That a process has gone, or hides even from root, is no failure. */
static void
excuse(pid_t pid)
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
		excuse(p->pid);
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
		excuse(pid);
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

/* The runner marks what a job starts, so that it can find the orphans. */
static bool
is_marked(const struct process *p)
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

/* Picket itself, and what has asked systemd to start it. */
static bool
is_picket(const struct process *p)
{
	if (is_monitor(p) || find_ancestor(p, is_monitor) != NULL ||
	    strcmp(p->status.name, "picket") == 0)
		return true;
	if (fnmatch("@(sudo?(-rs|.ws)|systemctl|systemd-run)", p->status.name,
		FNM_EXTMATCH) != 0)
		return false;
	/* It may not wait, and one that is exiting has no arguments left. */
	return process_file_has(p, "cmdline", "*picket*") ||
	    !process_file_has(p, "cmdline", "*");
}

static void
mark_launch(const struct process *p)
{
	for (; p != NULL && !p->is_launch; p = process_parent(p))
		processes[p - processes].is_launch = true;
}

static void
judge(const struct process *p, bool listing)
{
	const struct process *above = find_ancestor(p, is_worker);
	bool is_jobs = above != NULL || is_marked(p) ||
	    find_ancestor(p, is_marked) != NULL;

	if (is_jobs && !job.keeps_sudo)
		fatalx(
		    "the job already has a root process, %s (PID %d); let it "
		    "end first, or use --sudo-policy unsafe_preserve",
		    p->status.name, p->pid);
	if (above == NULL)
		above = find_ancestor(p, is_job_user);
	if (above != NULL && listing)
		inventory_send(self.monitor, INVENTORY_ROOT_PROCESS,
		    "%s (PID %d) under %s", p->status.name, p->pid,
		    above->status.name);
}

static void
judge_all(bool listing)
{
	size_t count;
	const struct process *all = processes_scan(&count);

	for (size_t i = 0; i < count; i++) {
		if (process_has_uid(&all[i], 0) && is_picket(&all[i]))
			mark_launch(&all[i]);
	}
	/* The youngest first: its name says more than that of its sudo. */
	for (size_t i = count; i-- > 0;) {
		if (process_has_uid(&all[i], 0) && !all[i].is_launch)
			judge(&all[i], listing);
	}
}

static void
processes_check(void)
{
	judge_all(false);
}

/* The job had sudo for a moment after the check. */
static void
processes_verify(void)
{
	judge_all(true);
}

const struct step step_processes = {
	.name = "processes",
	.check = processes_check,
	.verify = processes_verify,
};
