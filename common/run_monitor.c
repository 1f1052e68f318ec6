#include <sys/mman.h>
#include <sys/wait.h>

#include <event2/event.h>
#include <signal.h>
#include <unistd.h>

#include "common/run_monitor.h"
#include "common/spawn.h"

static bool
on_begun(const struct message *m)
{
	((struct monitor_result *)m->arg)->begun = true;
	return true;
}

static bool
on_ended(const struct message *m)
{
	struct monitor_result *monitor = m->arg;

	monitor->ended = true;
	monitor->end = *(const struct msg_guard_ended *)m->body;
	return true;
}

static const struct chan_row from_monitor[] = {
	{ MSG_GUARD_STARTED, 0, PHASE_ANY, CHAN_ONCE, on_begun },
	{ MSG_GUARD_ENDED, sizeof(struct msg_guard_ended), PHASE_ANY, CHAN_ONCE,
	    on_ended },
	{ 0 },
};

static void
on_monitor_down(void *arg, const char *fault)
{
}

/* A terminal signals the command itself, but hangs up only on the leader. */
static bool
should_pass_on(const siginfo_t *info)
{
	return info->si_code != SI_KERNEL ||
	    (info->si_signo == SIGHUP && getsid(0) == getpid());
}

static void
wait_for(pid_t pid, const sigset_t *signals)
{
	for (;;) {
		siginfo_t info;
		int status;

		if (sigwaitinfo(signals, &info) == -1)
			continue;
		if (info.si_signo != SIGCHLD) {
			if (should_pass_on(&info))
				kill(pid, info.si_signo);
		} else if (waitpid(pid, &status, WNOHANG | WUNTRACED) == pid) {
			if (!WIFSTOPPED(status))
				return;
			/* Stopped, it watches nothing. */
			kill(pid, SIGCONT);
		}
	}
}

static struct monitor_result
run_once(int plan, int flow_log, char *const *command)
{
	struct monitor_result monitor = { .report_fd = memfd_create("report",
					      MFD_CLOEXEC) };
	struct spawn s = { .name = "monitor",
		.plan = plan,
		.jail = flow_log,
		.state = monitor.report_fd,
		.cgroup = -1,
		.args = command };
	struct event_base *base;
	struct chan *chan;
	sigset_t signals;
	int fd;

	if (monitor.report_fd == -1)
		fatal("memfd_create");
	spawn_block_signals(&signals);
	fd = spawn_paired(s, &monitor.pid);
	wait_for(monitor.pid, &signals);

	if ((base = event_base_new()) == NULL)
		fatalx("cannot make an event loop");
	chan = chan_open(base, fd, from_monitor, on_monitor_down, &monitor);
	chan_drain(chan);
	chan_close(chan);
	event_base_free(base);
	return monitor;
}

struct monitor_result
monitor_run(int plan, int flow_log, char *const *command)
{
	char *const no_command[] = { NULL };
	struct monitor_result monitor = run_once(plan, flow_log, command);

	/* The command's status stands, even if nobody reads our summary. */
	signal(SIGPIPE, SIG_IGN);
	if (monitor.begun && !monitor.ended) {
		log_warnx("the monitor died; stopping the command");
		run_once(plan, flow_log, no_command);
	}
	return monitor;
}
