/*
 * A job has the Worker's uid, and can give any program the Worker's name. But
 * it cannot make a process that is older than the guard, or one that is a child
 * of Runner.Listener. So the probe tracks one process by pidfd: the Worker that
 * was running at the start or, with --runner-service, each Worker that the
 * service's Listener starts.
 */
#include <sys/pidfd.h>

#include <poll.h>
#include <unistd.h>

#include "auditd/probe/owner.h"
#include "auditd/probe/worker.h"
#include "common/policy/storage.h"
#include "common/role.h"
#include "common/runner.h"
#include "proto/event.h"

#define WATCH_MS 1000

struct tracked {
	struct proc_id process; /* its pid is 0 if there is none yet */
	dev_t device;		/* these three are its executable's */
	ino_t inode;
	char path[PATH_MAX];
};

/* This persists, so that a restarted probe tracks the same processes. */
static struct state {
	bool started;
	struct tracked worker, listener;
	struct proc_id listener_parent; /* unless it is outside the cgroup */
	ino_t cgroup; /* the service's, when the Listener was found */
} * state;

static struct pids pids;
static struct event *watch;
static int worker_fd = -1, listener_fd = -1;

/* Returns a pidfd, or -1 if the process has exited or its pid was reused. */
static int
open_pidfd(const struct proc_id *p)
{
	int fd = p->pid != 0 ? pidfd_open(p->pid, 0) : -1;
	struct proc_id now;

	if (fd == -1 || (proc_read_id(p->pid, &now) && proc_is_same(&now, p)))
		return fd;
	close(fd);
	return -1;
}

static bool
is_alive(int pidfd)
{
	return pidfd != -1 &&
	    poll(&(struct pollfd){ pidfd, POLLIN, 0 }, 1, 0) == 0;
}

/* Fills in `p`. False unless it runs a file of that name as the job's user. */
static bool
identify(pid_t pid, const char *name, struct tracked *p)
{
	const char *base = proc_read_exe(pid, p->path);
	char link[PROC_PATH_MAX];
	struct stat st;

	if (base == NULL || strcmp(base, name) != 0 ||
	    process_uid(pid) != self.plan->uid ||
	    stat(proc_path(link, pid, "exe"), &st) == -1)
		return false;
	p->device = st.st_dev;
	p->inode = st.st_ino;
	return proc_read_id(pid, &p->process);
}

static void
track(struct tracked *slot, int *pidfd, const struct tracked *p)
{
	if (*pidfd != -1)
		close(*pidfd);
	*slot = *p;
	*pidfd = open_pidfd(&p->process);
}

/*
 * True if the Worker is alive and still runs the same file. If that has been
 * replaced, the kernel appends " (deleted)" to its path.
 */
static bool
worker_is_intact(void)
{
	const struct tracked *then = &state->worker;
	struct tracked now;

	return identify(then->process.pid, RUNNER_WORKER, &now) &&
	    now.device == then->device && now.inode == then->inode &&
	    strcmp(now.path, then->path) == 0 && is_alive(worker_fd);
}

/* A Worker's parent is a Listener whose executable is in the same directory. */
static bool
is_worker(pid_t pid, struct tracked *worker, struct tracked *listener)
{
	struct proc_status status;

	return proc_read_status(pid, &status) && runner_is_worker(&status) &&
	    identify(pid, RUNNER_WORKER, worker) &&
	    identify(worker->process.parent, RUNNER_LISTENER, listener) &&
	    strncmp(worker->path, listener->path,
		strlen(worker->path) - strlen(RUNNER_WORKER)) == 0;
}

/*
 * Counts the Workers in `pids` that started before that time and, if `parent`
 * is given, are its children. If there is exactly one, tracks it.
 */
static unsigned
track_worker(uint64_t started_before, const struct proc_id *parent)
{
	struct tracked found, worker, listener;
	unsigned count = 0;

	for (size_t i = 0; i < pids.count; i++) {
		if (is_worker(pids.list[i], &worker, &listener) &&
		    worker.process.start_time < started_before &&
		    (parent == NULL ||
			proc_is_same(&listener.process, parent))) {
			found = worker;
			count++;
		}
	}
	if (count == 1)
		track(&state->worker, &worker_fd, &found);
	return count;
}

static void
track_running_worker(void)
{
	unsigned count = 0;

	if (pids_list_all(&pids))
		count = track_worker(proc_parent_start_time(), NULL);
	if (count != 1 && self.plan->scope == SCOPE_MACHINE)
		finding_send(self.monitor, false, CONTROL_NONE,
		    "runner_worker_missing",
		    "found %u Runner.Worker processes, not one, so logs may not "
		    "reach GitHub's storage; if the runner starts later, use "
		    "--runner-service",
		    count);
}

/*
 * Lists the runner service's processes in `pids`. Returns its cgroup id or 0.
 */
static ino_t
list_service(void)
{
	char path[PATH_MAX];
	struct stat st;

	snprintf(path, sizeof(path), "system.slice/%s",
	    self.plan->runner.service);
	if (fstatat(cgroup_root, path, &st, 0) == -1 ||
	    !pids_list_cgroup(&pids, path))
		return 0;
	return st.st_ino;
}

/*
 * A service's first Listener is older than any job. A job can kill it and start
 * an imitation, so a later one must have the same parent, unless the service
 * has been restarted in a new cgroup.
 */
static bool
is_valid_successor(const struct proc_id *listener, ino_t cgroup)
{
	struct proc_id parent;

	return cgroup != state->cgroup ||
	    (proc_read_parent(listener, &parent) &&
		proc_is_same(&parent, &state->listener_parent));
}

static void
track_listener(void)
{
	struct tracked oldest = { .process.start_time = UINT64_MAX }, p;
	ino_t cgroup;

	if (is_alive(listener_fd) || (cgroup = list_service()) == 0)
		return;
	for (size_t i = 0; i < pids.count; i++) {
		if (identify(pids.list[i], RUNNER_LISTENER, &p) &&
		    p.process.start_time < oldest.process.start_time &&
		    is_valid_successor(&p.process, cgroup))
			oldest = p;
	}
	if (oldest.process.pid == 0)
		return;
	state->cgroup = cgroup;
	/*
	 * Note the parent only if it is in the service's cgroup. That excludes
	 * init, which is also the parent of any orphan that a job makes.
	 */
	state->listener_parent = (struct proc_id){ 0 };
	for (size_t i = 0; i < pids.count; i++) {
		if (pids.list[i] == oldest.process.parent)
			proc_read_id(pids.list[i], &state->listener_parent);
	}
	track(&state->listener, &listener_fd, &oldest);
}

static void
follow_service(void)
{
	track_listener();
	if (!is_alive(worker_fd) && is_alive(listener_fd) &&
	    list_service() != 0)
		track_worker(UINT64_MAX, &state->listener.process);
}

static void
on_watch(int fd, short what, void *arg)
{
	follow_service();
	role_timer_set(watch, WATCH_MS);
}

static bool
is_in_container(pid_t pid)
{
	static const char *const kinds[] = { "ns/net", "ns/pid", "ns/user" };

	for (size_t i = 0; i < nitems(kinds); i++) {
		if (proc_namespace(pid, kinds[i]) !=
		    proc_namespace(state->worker.process.pid, kinds[i]))
			return true;
	}
	return false;
}

/* True for a descendant of the Worker with its uid, outside any container. */
static bool
is_step(const struct proc_id *owner)
{
	struct proc_id p;

	/* Read the start time again, to show that the pid was not reused. */
	if (process_uid(owner->pid) != self.plan->uid ||
	    is_in_container(owner->pid) || !proc_read_id(owner->pid, &p) ||
	    !proc_is_same(&p, owner))
		return false;
	for (int i = 0; i < PROC_ANCESTORS_MAX && proc_read_parent(&p, &p);
	     i++) {
		if (proc_is_same(&p, &state->worker.process))
			return true;
	}
	return false;
}

static enum caller_class
classify_caller(const struct msg_find_actor *request)
{
	enum caller_class caller = CALLER_OTHER;
	struct proc_id owner;

	if (!owner_find_certain(request, &owner))
		return CALLER_UNKNOWN;
	/*
	 * Audit mode leaves nss-resolve in place, which hides the caller. The
	 * runner's upload must not be a violation, and auditd recognises a step
	 * by its connection.
	 */
	if (self.plan->mode == MODE_AUDIT && self.plan->resolved.uid != 0 &&
	    process_uid(owner.pid) == self.plan->resolved.uid)
		return CALLER_WORKER;
	if (self.plan->runner.service[0] != '\0')
		follow_service();
	if (proc_is_same(&owner, &state->worker.process))
		caller = CALLER_WORKER;
	else if (is_step(&owner))
		caller = CALLER_STEP;
	return worker_is_intact() ? caller : CALLER_OTHER;
}

bool
worker_on_storage_auth(const struct message *m)
{
	struct msg_storage_auth auth = *(
	    const struct msg_storage_auth *)m->body;

	if (!storage_auth_valid(&auth) || state == NULL)
		return false;
	auth.caller = classify_caller(&auth.find);
	chan_send(self.peers[ROLE_RESOLVER].chan, MSG_STORAGE_AUTH, &auth,
	    sizeof(auth));
	return true;
}

void
worker_start(void)
{
	if (state == NULL)
		return;
	worker_fd = open_pidfd(&state->worker.process);
	listener_fd = open_pidfd(&state->listener.process);
	if (self.plan->runner.service[0] != '\0') {
		watch = role_timer(on_watch, NULL);
		on_watch(-1, 0, NULL);
	} else if (!state->started) {
		track_running_worker();
	}
	state->started = true;
}

void
worker_init(void)
{
	if (storage_rule(self.plan) != NULL)
		state = role_state(sizeof(*state));
}
