/*
 * A job has the Worker's uid, and can give any program its name. What it
 * cannot make is a process that is older than the guard, or a child of the
 * Listener. So the Worker is pinned: the one that was there at the start or,
 * under a service, each that its Listener starts.
 */
#include <sys/pidfd.h>

#include <poll.h>
#include <unistd.h>

#include "common/policy/storage.h"
#include "auditd/probe/owner.h"
#include "auditd/probe/worker.h"
#include "proto/event.h"
#include "common/role.h"
#include "common/runner.h"

#define WATCH_MS 1000

struct pinned {
	struct proc_id process; /* its pid is 0 if there is none yet */
	dev_t device;		/* these three are its executable's */
	ino_t inode;
	char path[PATH_MAX];
};

/* A restart must not pin anew. */
static struct state {
	bool started;
	struct pinned worker, listener;
	struct proc_id keeper; /* what started the Listener, in its cgroup */
	ino_t cgroup;
} * state;

static struct pids pids;
static struct event *watch;
static int worker_fd = -1, listener_fd = -1;

/* A pidfd for that very process, or -1. */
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

/* False unless it runs a file of that name, as the job's user. */
static bool
identify(pid_t pid, const char *name, struct pinned *p)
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
pin(struct pinned *slot, int *pidfd, const struct pinned *p)
{
	if (*pidfd != -1)
		close(*pidfd);
	*slot = *p;
	*pidfd = open_pidfd(&p->process);
}

/* The kernel marks the path of a file that has been replaced. */
static bool
worker_is_intact(void)
{
	const struct pinned *then = &state->worker;
	struct pinned now;

	return identify(then->process.pid, RUNNER_WORKER, &now) &&
	    now.device == then->device && now.inode == then->inode &&
	    strcmp(now.path, then->path) == 0 && is_alive(worker_fd);
}

static bool
is_worker(pid_t pid, struct pinned *worker, struct pinned *listener)
{
	struct proc_status status;

	return proc_read_status(pid, &status) && runner_is_worker(&status) &&
	    identify(pid, RUNNER_WORKER, worker) &&
	    identify(worker->process.parent, RUNNER_LISTENER, listener) &&
	    strncmp(worker->path, listener->path,
		strlen(worker->path) - strlen(RUNNER_WORKER)) == 0;
}

/* Pins the one Worker among `pids` that fits. Returns how many do. */
static unsigned
pin_worker(uint64_t born_before, const struct proc_id *parent)
{
	struct pinned found, worker, listener;
	unsigned count = 0;

	for (size_t i = 0; i < pids.count; i++) {
		if (is_worker(pids.list[i], &worker, &listener) &&
		    worker.process.start_time < born_before &&
		    (parent == NULL ||
			proc_is_same(&listener.process, parent))) {
			found = worker;
			count++;
		}
	}
	if (count == 1)
		pin(&state->worker, &worker_fd, &found);
	return count;
}

static void
pin_present_worker(void)
{
	struct proc_id probe, monitor;
	unsigned count = 0;

	if (proc_read_id(getpid(), &probe) &&
	    proc_read_parent(&probe, &monitor) && pids_list_all(&pids))
		count = pin_worker(monitor.start_time, NULL);
	if (count != 1 && self.plan->scope == SCOPE_MACHINE)
		finding_send(self.monitor, false, CONTROL_NONE,
		    "runner_worker_missing",
		    "found %u Runner.Worker processes, not one, so logs may not "
		    "reach GitHub's storage; if the runner starts later, use "
		    "--runner-service",
		    count);
}

/* Fills in `pids`. Returns the cgroup's id, or 0. */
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
 * A service's first Listener is older than any job. A job can kill it, so the
 * next must have the same parent, unless the service has started afresh.
 */
static bool
may_follow(const struct proc_id *listener, ino_t cgroup)
{
	struct proc_id parent;

	return cgroup != state->cgroup ||
	    (proc_read_parent(listener, &parent) &&
		proc_is_same(&parent, &state->keeper));
}

static void
pin_listener(void)
{
	struct pinned oldest = { .process.start_time = UINT64_MAX }, p;
	ino_t cgroup;

	if (is_alive(listener_fd) || (cgroup = list_service()) == 0)
		return;
	for (size_t i = 0; i < pids.count; i++) {
		if (identify(pids.list[i], RUNNER_LISTENER, &p) &&
		    p.process.start_time < oldest.process.start_time &&
		    may_follow(&p.process, cgroup))
			oldest = p;
	}
	if (oldest.process.pid == 0)
		return;
	state->cgroup = cgroup;
	/* Not init, which is the parent of every orphan too. */
	state->keeper = (struct proc_id){ 0 };
	for (size_t i = 0; i < pids.count; i++) {
		if (pids.list[i] == oldest.process.parent)
			proc_read_id(pids.list[i], &state->keeper);
	}
	pin(&state->listener, &listener_fd, &oldest);
}

static void
follow_service(void)
{
	pin_listener();
	if (!is_alive(worker_fd) && is_alive(listener_fd) &&
	    list_service() != 0)
		pin_worker(UINT64_MAX, &state->listener.process);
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

static bool
is_step(const struct proc_id *holder)
{
	struct proc_id p;

	/* The second look shows that the pid has not been reused. */
	if (process_uid(holder->pid) != self.plan->uid ||
	    is_in_container(holder->pid) || !proc_read_id(holder->pid, &p) ||
	    !proc_is_same(&p, holder))
		return false;
	for (int i = 0; i < PROC_ANCESTORS_MAX && proc_read_parent(&p, &p);
	     i++) {
		if (proc_is_same(&p, &state->worker.process))
			return true;
	}
	return false;
}

static enum caller_class
standing_of(const struct msg_find_actor *who)
{
	enum caller_class caller = CALLER_OTHER;
	struct proc_id holder;

	if (!owner_find_certain(who, &holder))
		return CALLER_UNKNOWN;
	if (self.plan->runner.service[0] != '\0')
		follow_service();
	if (proc_is_same(&holder, &state->worker.process))
		caller = CALLER_WORKER;
	else if (self.plan->runner.allow_artifacts && is_step(&holder))
		caller = CALLER_STEP;
	return worker_is_intact() ? caller : CALLER_OTHER;
}

bool
worker_on_vouch(const struct message *m)
{
	struct msg_storage_auth vouch = *(
	    const struct msg_storage_auth *)m->body;

	if (!storage_auth_valid(&vouch) || state == NULL)
		return false;
	vouch.caller = standing_of(&vouch.find);
	chan_send(self.peers[ROLE_RESOLVER].chan, MSG_STORAGE_AUTH, &vouch,
	    sizeof(vouch));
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
		pin_present_worker();
	}
	state->started = true;
}

void
worker_init(void)
{
	if (storage_rule(self.plan) != NULL)
		state = role_state(sizeof(*state));
}
