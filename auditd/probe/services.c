/*
 * A system service is a service unit of the system's manager that runs no
 * process of the job's user and takes no requests from the job. A job that can
 * become root can also start any unit, and so the service must then be older
 * than the guard, or have been started by a timer that is.
 */
#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "auditd/probe/cgroups.h"
#include "auditd/probe/listeners.h"
#include "auditd/probe/services.h"
#include "auditd/probe/sockets.h"
#include "auditd/probe/units.h"
#include "common/path.h"
#include "common/role.h"

/* How long a proof serves for further attempts of the same cgroup. */
#define TRUST_MS 250
/* How often, and for how long, a new service is searched for its timer. */
#define POLL_MS	    2
#define STARTING_MS 1000
/*
 * A timer's service starts, and auditd asks about its packet, well within this
 * time.
 */
#define RECENT_MS 10000

/* Its methods on D-Bus are root's, and none takes a destination from a user. */
#define TIMESYNCD "systemd-timesyncd.service"

/* The daemons that run the commands which users leave in a folder. */
static const struct scheduler {
	const char *unit;
	const char *spool;
} schedulers[] = {
	{ "cron.service", "/var/spool/cron/crontabs" },
	{ "crond.service", "/var/spool/cron" },
	{ "cronie.service", "/var/spool/cron" },
	{ "atd.service", "/var/spool/cron/atjobs" },
};

static struct pids pids;
static struct event *poll_timer;
static uint64_t guard_start_ticks; /* as in struct proc_id */
static uint64_t guard_start_ms;	   /* by wall_ms() */

static bool
job_is_root(void)
{
	return self.plan->mode == MODE_AUDIT ||
	    self.plan->lockdown.preserve_sudo ||
	    self.plan->lockdown.preserve_containers;
}

/*
 * A template's instance has no unit file of its name that could show whether a
 * socket starts it for each request.
 */
static bool
is_service_unit(const struct cgroup *c)
{
	return unit_has_type(c->unit, ".service") &&
	    strchr(c->unit, '@') == NULL && service_name_valid(c->unit) &&
	    unit_has_type(c->slice, ".slice") &&
	    strcmp(c->slice, "user.slice") != 0 &&
	    strcmp(c->slice, "machine.slice") != 0;
}

/*
 * Lists the cgroup's processes in `pids`, which is empty if it has been
 * removed. Returns false if there may be others, as in a cgroup below it.
 */
static bool
list_processes(const struct cgroup *c)
{
	char path[CGROUP_PATH_MAX];
	struct stat st;

	pids.count = 0;
	if (fstatat(cgroup_root, cgroup_path(c, path), &st, 0) == -1 ||
	    (uint32_t)st.st_ino != c->id)
		return true;
	return st.st_nlink == 2 &&
	    (pids_list_cgroup(&pids, path) || pids.count == 0);
}

static bool
are_units_older(const struct cgroup *c, const char *timer)
{
	return unit_has_type(timer, ".timer") &&
	    unit_is_older(timer, guard_start_ms) &&
	    unit_is_older(c->unit, guard_start_ms);
}

/* systemd sets TRIGGER_UNIT in a service that a timer has started. */
static bool
processes_prove_start(const struct cgroup *c)
{
	list_processes(c);
	for (size_t i = 0; i < pids.count; i++) {
		char timer[SERVICE_NAME_MAX];
		struct proc_id p;

		if ((proc_read_id(pids.list[i], &p) &&
			p.start_time < guard_start_ticks) ||
		    (process_getenv(pids.list[i], "TRIGGER_UNIT", timer,
			 sizeof(timer)) &&
			are_units_older(c, timer)))
			return true;
	}
	return false;
}

/*
 * A persistent timer touches its stamp file each time that it elapses, which
 * proves one start of its service even after the service has ended.
 */
static bool
stamp_proves_start(struct cgroup *c)
{
	char timer[SERVICE_NAME_MAX];
	const struct cgroup *other;

	c->timer_stamp = unit_timer_stamp(
	    unit_sibling(c->unit, ".timer", timer));
	for (size_t age = 0; (other = cgroups_recent(age)) != NULL; age++) {
		if (other != c && other->timer_stamp == c->timer_stamp &&
		    strcmp(other->unit, c->unit) == 0)
			return false;
	}
	return c->timer_stamp > guard_start_ms &&
	    c->timer_stamp + RECENT_MS > wall_ms() && are_units_older(c, timer);
}

/* A cgroup is made before its first process, so a new one is polled. */
static void
on_poll(int fd, short what, void *arg)
{
	struct cgroup *c;

	for (size_t age = 0; (c = cgroups_recent(age)) != NULL &&
	     c->noticed + STARTING_MS > now_ms();
	     age++) {
		if (is_service_unit(c) && c->id != 0 &&
		    !c->started_by_machine &&
		    !(c->started_by_machine = processes_prove_start(c)))
			role_timer_soon(poll_timer, POLL_MS);
	}
}

static void
on_new_cgroup(struct cgroup *c)
{
	if (!is_service_unit(c))
		return;
	c->started_by_machine = !job_is_root() || stamp_proves_start(c) ||
	    processes_prove_start(c);
	if (!c->started_by_machine)
		role_timer_soon(poll_timer, POLL_MS);
}

/* True if the folder has a file of the job's, or changed after the start. */
static bool
job_may_have_used(const char *spool)
{
	DIR *dir = opendir(spool);
	const struct dirent *e;
	struct stat st;
	bool used;

	if (dir == NULL)
		return true;
	used = fstat(dirfd(dir), &st) == -1 ||
	    timespec_to_ms(st.st_mtim) >= guard_start_ms;
	while (!used && (e = dir_next(dir)) != NULL)
		used = fstatat(dirfd(dir), e->d_name, &st,
			   AT_SYMLINK_NOFOLLOW) == -1 ||
		    st.st_uid == self.plan->uid;
	closedir(dir);
	return used;
}

static bool
may_act_for_job(const struct cgroup *c)
{
	for (size_t i = 0; i < nitems(schedulers); i++) {
		if (strcmp(c->unit, schedulers[i].unit) == 0 &&
		    (job_is_root() || job_may_have_used(schedulers[i].spool)))
			return true;
	}
	if ((strcmp(c->unit, TIMESYNCD) != 0 && unit_is_activatable(c->unit)) ||
	    !list_processes(c))
		return true;
	for (size_t i = 0; i < pids.count; i++) {
		struct proc_status status;

		if (proc_read_status(pids.list[i], &status) &&
		    status.uids[0] == self.plan->uid)
			return true;
	}
	return listeners_include(&pids, job_is_root());
}

static bool
is_system_service(struct cgroup *c)
{
	if (now_ms() < c->trusted_until)
		return true;
	if (!is_service_unit(c) ||
	    !(c->started_by_machine || processes_prove_start(c)) ||
	    may_act_for_job(c))
		return false;
	c->trusted_until = now_ms() + TRUST_MS;
	return true;
}

/*
 * A cgroup that was removed before its id could be read is one of those whose
 * names alone are known. Returns the last, if all of them are system services.
 */
static const struct cgroup *
find_missed_service(void)
{
	const struct cgroup *last = NULL;
	struct cgroup *c;

	for (size_t age = 0; (c = cgroups_recent(age)) != NULL &&
	     c->noticed + RECENT_MS > now_ms();
	     age++) {
		if (age == CGROUPS_MAX - 1 ||
		    (c->id == 0 && !is_system_service(c)))
			return NULL;
		if (c->id == 0 && last == NULL)
			last = c;
	}
	return last;
}

static const struct cgroup *
find_service(const struct msg_find_service *request)
{
	uint32_t id = request->cgroup;
	struct cgroup *c;

	if (id == 0) {
		struct sender sender = sockets_find(
		    &(struct msg_find_actor){ .tuple = request->tuple });

		if (sender.count != 1 || !sender.connected ||
		    sender.uid == self.plan->uid)
			return NULL;
		id = sender.cgroup;
	}
	if ((c = cgroups_find(id)) != NULL)
		return is_system_service(c) ? c : NULL;
	/* sock_diag gives a socket's own cgroup, which may be at any level. */
	if (request->cgroup != 0 && cgroups_was_missed(id))
		return find_missed_service();
	return NULL;
}

bool
services_on_find(const struct message *m)
{
	const struct msg_find_service *request = m->body;
	struct msg_service answer = { .id = request->id };
	const struct cgroup *c;

	if (request->cgroup == 0 && !five_tuple_valid(&request->tuple))
		return false;
	if ((c = find_service(request)) != NULL)
		memcpy(answer.unit, c->unit, sizeof(answer.unit));
	chan_send(self.peers[ROLE_AUDITD].chan, MSG_SERVICE, &answer,
	    sizeof(answer));
	return true;
}

/* The guard began with the monitor, which is any probe's parent. */
void
services_start(void)
{
	struct timespec uptime;

	guard_start_ticks = proc_parent_start_time();
	if (clock_gettime(CLOCK_BOOTTIME, &uptime) == 0)
		guard_start_ms = wall_ms() - timespec_to_ms(uptime) +
		    guard_start_ticks * 1000 / sysconf(_SC_CLK_TCK);
	poll_timer = role_timer(on_poll, NULL);
	cgroups_start(on_new_cgroup);
}
