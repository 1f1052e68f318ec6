/*
 * picket-sandbox is to a sandbox what picket-launch is to a command. It is root
 * only until it has set the limits, and reads the caller's channel only after
 * that. When it exits, the monitor kills all that is left in the cgroup.
 */
#include <sys/prctl.h>
#include <sys/pidfd.h>

#include <event2/event.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/canary.h"
#include "common/sealed.h"
#include "common/spawn.h"
#include "sandbox/launch/launch.h"

#define EXIT_KILLED (128 + SIGKILL)

static int passed[INIT_FD_COUNT] = { [0 ... INIT_FD_COUNT - 1] = -1 };
static int runsc, init, kill_switch = -1;
static struct address stub;
static const struct mount_table *view;
static bool may_start;

/* The status of the command, or ours if the sandbox ended without one. */
static int
outcome(int status_pipe)
{
	uint8_t status;

	if (read(status_pipe, &status, 1) == 1)
		return status;
	if (bounds_passed(&self.plan->sandbox.limits))
		return EXIT_KILLED;
	fatalx("gVisor ended before the command did");
}

static int
supervise(pid_t pid, int status_pipe)
{
	const struct resource_limits *bounds = &self.plan->sandbox.limits;
	uint64_t end = now_ms() + bounds->seconds * UINT64_C(1000);
	enum {
		ENDED,
		MEMORY,
		SWITCH,
		CALLER,
		MONITOR
	};
	/* Only what persists makes runsc's own tidying worth the wait. */
	struct pollfd fds[] = { { view->persists ? pidfd_open(pid, 0) :
						   status_pipe,
				    POLLIN, 0 },
		{ bounds_watch(), POLLPRI, 0 }, { kill_switch, POLLIN, 0 },
		{ STDIN_FILENO, 0, 0 }, { FD_PARENT, 0, 0 } };

	for (uint64_t now; (now = now_ms()) < end || bounds->seconds == 0;) {
		poll(fds, nitems(fds),
		    bounds->seconds == 0 ? -1 : (int)MIN(end - now, INT_MAX));
		if (fds[MEMORY].revents != 0 && bounds_passed(bounds))
			return EXIT_KILLED;
		if (fds[ENDED].revents != 0)
			return outcome(status_pipe);
		if (fds[SWITCH].revents != 0) {
			log_warnx("the sandbox was ended by picket kill");
			return EXIT_KILLED;
		}
		if (fds[CALLER].revents != 0 || fds[MONITOR].revents != 0)
			return EXIT_PICKET;
	}
	log_warnx("the sandbox passed its time limit of %u s", bounds->seconds);
	return EXIT_TIME_LIMIT;
}

static void
start_if_ready(void)
{
	int status_pipe[2];
	pid_t pid;

	if (!may_start || view == NULL)
		return;
	if (pipe2(status_pipe, O_CLOEXEC) == -1)
		fatal("pipe");
	passed[INIT_FD_STATUS] = status_pipe[1];
	pid = runsc_start(runsc, view, passed);
	for (size_t i = 0; i < INIT_FD_COUNT; i++)
		close(passed[i]);
	exit(supervise(pid, status_pipe[0]));
}

static bool
on_passed(const struct message *m)
{
	const struct msg_init_fd *msg = m->body;

	if (msg->index >= INIT_FD_STATUS || passed[msg->index] != -1)
		return false;
	passed[msg->index] = m->fd;
	return true;
}

static bool
on_switch(const struct message *m)
{
	kill_switch = m->fd;
	return true;
}

static bool
view_valid(const struct mount_table *v)
{
	bool valid = v != NULL && v->nentries <= MOUNT_TABLE_MAX &&
	    MSG_TEXT_OK(v->root);

	for (size_t i = 0; valid && i < v->nentries; i++) {
		const struct mount_entry *s = &v->entries[i];

		valid = s->kind < MOUNT_KINDS && MSG_TEXT_OK(s->path) &&
		    s->path[0] == '/';
	}
	return valid;
}

static bool
on_view(const struct message *m)
{
	const struct mount_table *given = sealed_map(m->fd, sizeof(*given));

	if (!view_valid(given))
		return false;
	root_build(given, init, &stub);
	view = given;
	start_if_ready();
	return true;
}

static const struct chan_row from_caller[] = {
	{ MSG_INIT_FD, sizeof(struct msg_init_fd), PHASE_ANY, CHAN_FD,
	    on_passed },
	{ MSG_KILL_FIFO, 0, PHASE_ANY, CHAN_FD | CHAN_ONCE, on_switch },
	{ MSG_MOUNT_TABLE, 0, PHASE_ANY, CHAN_FD | CHAN_ONCE, on_view },
	{ 0 },
};

static void
on_caller_down(void *arg, const char *fault)
{
	if (fault != NULL)
		fatalx("the caller %s", fault);
	exit(EXIT_PICKET);
}

static bool
on_front(const struct message *m)
{
	char path[PATH_MAX];

	stub = ((const struct msg_stub_address *)m->body)->address;
	runsc = runsc_open();
	spawn_path("init", path);
	if ((init = open(path, O_RDONLY | O_CLOEXEC)) == -1)
		fatal("Picket's installation is incomplete: %s", path);
	bounds_apply(&self.plan->sandbox.limits);
	become_user(self.plan);
	/* Else /proc/self would stay root's, and closed to us. */
	prctl(PR_SET_DUMPABLE, 1, 0, 0, 0);
	chan_open(self.base, STDIN_FILENO, from_caller, on_caller_down, NULL);
	role_ready();
	return true;
}

static bool
on_start(const struct message *m)
{
	canary_check(&stub);
	may_start = true;
	start_if_ready();
	return true;
}

static const struct chan_row from_monitor[] = {
	{ MSG_STUB_ADDRESS, sizeof(struct msg_stub_address), PHASE_SETUP,
	    CHAN_ONCE, on_front },
	{ MSG_START, 0, PHASE_RUN, CHAN_ONCE, on_start },
	{ 0 },
};

int
main(void)
{
	close(FD_JAIL);
	close(FD_STATE);
	role_init(from_monitor, NULL);
	role_loop();
}
