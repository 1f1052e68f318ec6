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

#include "common/sealed.h"
#include "proto/spawn.h"
#include "sandbox/launch/launch.h"

#define EXIT_KILLED (128 + SIGKILL)

static int passed[PASSED_COUNT] = { [0 ... PASSED_COUNT - 1] = -1 };
static int runsc, init, kill_switch = -1;
static struct address front;
static const struct view *view;
static bool may_start;

/* The status of the command, or ours if the sandbox ended without one. */
static int
outcome(int status_pipe)
{
	uint8_t status;

	if (read(status_pipe, &status, 1) == 1)
		return status;
	if (bounds_passed(&self.plan->sandbox.bounds))
		return EXIT_KILLED;
	fatalx("gVisor ended before the command did");
}

static int
supervise(pid_t pid, int status_pipe)
{
	const struct bounds *bounds = &self.plan->sandbox.bounds;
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
	passed[PASSED_STATUS] = status_pipe[1];
	pid = runsc_start(runsc, view, passed);
	for (size_t i = 0; i < PASSED_COUNT; i++)
		close(passed[i]);
	exit(supervise(pid, status_pipe[0]));
}

static bool
on_passed(const struct message *m)
{
	const struct msg_passed *msg = m->body;

	if (msg->index >= PASSED_STATUS || passed[msg->index] != -1)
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
view_valid(const struct view *v)
{
	bool valid = v != NULL && v->nsights <= SIGHTS_MAX &&
	    MSG_TEXT_OK(v->root);

	for (size_t i = 0; valid && i < v->nsights; i++) {
		const struct sight *s = &v->sights[i];

		valid = s->kind < SIGHT_KINDS && MSG_TEXT_OK(s->path) &&
		    s->path[0] == '/';
	}
	return valid;
}

static bool
on_view(const struct message *m)
{
	const struct view *given = sealed_map(m->fd, sizeof(*given));

	if (!view_valid(given))
		return false;
	root_build(given, init, &front);
	view = given;
	start_if_ready();
	return true;
}

static const struct chan_row from_caller[] = {
	{ MSG_PASSED, sizeof(struct msg_passed), PHASE_ANY, CHAN_FD,
	    on_passed },
	{ MSG_SWITCH, 0, PHASE_ANY, CHAN_FD | CHAN_ONCE, on_switch },
	{ MSG_VIEW, 0, PHASE_ANY, CHAN_FD | CHAN_ONCE, on_view },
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

	front = ((const struct msg_front *)m->body)->address;
	runsc = runsc_open();
	spawn_path("init", path);
	if ((init = open(path, O_RDONLY | O_CLOEXEC)) == -1)
		fatal("Picket's installation is incomplete: %s", path);
	bounds_apply(&self.plan->sandbox.bounds);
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
	launch_try_firewall(&front);
	may_start = true;
	start_if_ready();
	return true;
}

static const struct chan_row from_monitor[] = {
	{ MSG_FRONT, sizeof(struct msg_front), PHASE_SETUP, CHAN_ONCE,
	    on_front },
	{ MSG_START, 0, PHASE_RUN, CHAN_ONCE, on_start },
	{ 0 },
};

int
main(void)
{
	close(FD_JAIL);
	close(FD_LEDGER);
	role_init(from_monitor, NULL);
	role_loop();
}
