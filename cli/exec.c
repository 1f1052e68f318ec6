/*
 * picket exec. We stay root, so that the command cannot signal us, but only to
 * wait; the report is read and written as the user.
 */
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <event2/event.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/report/render.h"
#include "common/confine.h"
#include "proto/launch.h"
#include "proto/spawn.h"

struct monitor {
	pid_t pid;
	int ledger; /* takes the report */
	bool begun;
	bool ended;
	struct msg_ended end;
};

static bool
on_begun(const struct message *m)
{
	((struct monitor *)m->arg)->begun = true;
	return true;
}

static bool
on_ended(const struct message *m)
{
	struct monitor *monitor = m->arg;

	monitor->ended = true;
	monitor->end = *(const struct msg_ended *)m->body;
	return true;
}

static const struct chan_row from_monitor[] = {
	{ MSG_BEGUN, 0, PHASE_ANY, CHAN_ONCE, on_begun },
	{ MSG_ENDED, sizeof(struct msg_ended), PHASE_ANY, CHAN_ONCE, on_ended },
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

static struct monitor
run_monitor(int plan, char *const *command)
{
	struct monitor monitor = { .ledger = memfd_create("report",
				       MFD_CLOEXEC) };
	struct event_base *base;
	struct chan *chan;
	sigset_t signals;
	int pair[2];

	if (monitor.ledger == -1)
		fatal("memfd_create");
	spawn_block_signals(&signals);
	chan_pair(pair);
	monitor.pid = spawn(&(struct spawn){ .name = "monitor",
	    .parent = pair[1],
	    .plan = plan,
	    .jail = -1,
	    .ledger = monitor.ledger,
	    .cgroup = -1,
	    .args = command });
	close(pair[1]);
	wait_for(monitor.pid, &signals);

	if ((base = event_base_new()) == NULL)
		fatalx("cannot make an event loop");
	chan = chan_open(base, pair[0], from_monitor, on_monitor_down,
	    &monitor);
	chan_drain(chan);
	chan_close(chan);
	event_base_free(base);
	return monitor;
}

static void
become_user(const struct account *account)
{
	struct identity id = { .uid = account->uid, .gid = account->gid };
	gid_t *groups = account_groups(account, &id.ngroups);

	id.groups = groups;
	confine_become(&id);
	free(groups);
}

/* The command has the user's rights too, and may have swapped the file. */
static int
reopen_if_replaced(const char *path, int fd)
{
	struct stat ours, named;

	if (fstat(fd, &ours) == -1 || !S_ISREG(ours.st_mode))
		return fd;
	if (stat(path, &named) == 0 && named.st_dev == ours.st_dev &&
	    named.st_ino == ours.st_ino)
		return ftruncate(fd, 0) == 0 ? fd : -1;
	unlink(path);
	return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

/* An empty text says that there is no report, and leaves no older one. */
static bool
save_report(const struct options *o, const char *text, size_t size)
{
	FILE *file = fdopen(reopen_if_replaced(o->report, o->report_fd), "w");

	if (file == NULL || fwrite(text, 1, size, file) != size ||
	    fclose(file) == EOF) {
		log_warn("cannot write the report to %s", o->report);
		return false;
	}
	return true;
}

static int
conclude(const struct options *o, const struct monitor *monitor)
{
	off_t size = monitor->end.reported ?
	    lseek(monitor->ledger, 0, SEEK_END) :
	    0;
	const char *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE,
	    monitor->ledger, 0);
	char cause[LOG_LINE_MAX];
	json_t *report = text != MAP_FAILED ? report_parse(text, size, cause) :
					      NULL;
	struct report model;
	int status = monitor->end.status;

	if (o->report != NULL &&
	    !save_report(o, report != NULL ? text : "",
		report != NULL ? size : 0))
		status = EXIT_PICKET;
	if (report == NULL)
		return EXIT_PICKET;
	model = report_model(report, NULL);
	setlinebuf(stderr);
	render_summary(stderr, &model);
	if (member_count(model.warnings, "critical_findings") > 0)
		status = EXIT_PICKET;
	if (status != EXIT_PICKET && o->plan->fail_on_violation &&
	    member_count(report, "violations") > 0)
		status = EXIT_VIOLATION;
	free(model.rows);
	json_decref(report);
	return status;
}

int
exec_main(struct options *o)
{
	char *const no_command[] = { NULL };
	struct monitor monitor;
	int plan;

	if (geteuid() != 0)
		fatalx("exec needs root to set up the guard: run it with sudo");
	plan = plan_seal(o->plan);
	monitor = run_monitor(plan, o->words);
	/* The command's status stands, even if nobody reads our summary. */
	signal(SIGPIPE, SIG_IGN);
	if (monitor.begun && !monitor.ended) {
		log_warnx("the monitor died; stopping the command");
		run_monitor(plan, no_command);
	}
	become_user(&o->account);
	return conclude(o, &monitor);
}
