/* The order of the lockdown, and of its undoing. */
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "lockdown/lockdown.h"

struct job job;
bool has_systemd;

static const struct step *const steps[] = {
	&step_dns,
	&step_processes,
	&step_sudo,
	&step_containers,
	&step_places,
	&step_protect,
	&step_search,
	&step_sockets,
	&step_sandbox,
};

/* How many steps were begun, and how many changes there were before each. */
static size_t nbegun, changes_before[nitems(steps)];

bool
job_can_write(const char *path)
{
	bool can;

	temporarily_use_uid(&job.account);
	can = faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0;
	restore_uid();
	return can;
}

char *
path_format(char *path, const char *format, ...)
{
	va_list ap;
	int len;

	va_start(ap, format);
	len = vsnprintf(path, PATH_MAX, format, ap);
	va_end(ap);
	if (len < 0 || len >= PATH_MAX)
		fatalx("a path is too long: %.100s", path);
	return path;
}

/* A step that cannot be undone does not keep the others from it. */
static void
undo(void)
{
	restore_uid();
	while (nbegun > 0) {
		const struct step *step = steps[--nbegun];
		bool undone = change_undo(changes_before[nbegun]);

		if (step->undo != NULL && !step->undo())
			undone = false;
		if (!undone)
			log_warnx("could not restore %s; a reboot will",
			    step->name);
	}
	chan_flush(self.monitor);
}

/* Mounts made in another namespace would hide nothing from the job. */
static void
check_namespace(void)
{
	struct stat ours, init;

	if (!has_systemd)
		return;
	if (stat("/proc/self/ns/mnt", &ours) == -1 ||
	    stat("/proc/1/ns/mnt", &init) == -1)
		fatal("cannot find the machine's mount namespace");
	if (ours.st_ino != init.st_ino)
		fatalx("Picket must share the machine's mount namespace; start "
		       "it without PrivateTmp, ProtectSystem or the like");
}

static bool
on_check(const struct message *m)
{
	check_namespace();
	for (size_t i = 0; i < nitems(steps); i++) {
		if (steps[i]->check != NULL)
			steps[i]->check();
	}
	chan_set_phase(self.monitor, PHASE_RUN);
	chan_send(self.monitor, MSG_LOCKDOWN_CHECKED, NULL, 0);
	return true;
}

static enum access_state
access_state(bool kept)
{
	if (self.plan->mode == MODE_AUDIT)
		return ACCESS_PRESERVED;
	return kept ? ACCESS_PRESERVED_UNSAFE : ACCESS_DISABLED;
}

static bool
on_lock(const struct message *m)
{
	struct msg_controls controls = { .sudo = access_state(job.keeps_sudo),
		.containers = access_state(job.keeps_containers) };
	int baseline;

	dns_front = *(const struct address *)m->body;
	for (size_t i = 0; i < nitems(steps); i++) {
		changes_before[nbegun++] = change_count();
		if (steps[i]->apply != NULL)
			steps[i]->apply();
	}
	units_reload();
	units_insist();
	/* So what changes from here on either fails a check or is drift. */
	baseline = baseline_seal();
	for (size_t i = 0; i < nitems(steps); i++) {
		if (steps[i]->verify != NULL)
			steps[i]->verify();
	}
	chan_set_phase(self.monitor, PHASE_STOP);
	chan_send_fd(self.monitor, MSG_LOCKDOWN_APPLIED, &controls,
	    sizeof(controls), baseline);
	return true;
}

static bool
on_commit(const struct message *m)
{
	nbegun = 0;
	role_exit();
}

static const struct chan_row from_monitor[] = {
	{ MSG_LOCKDOWN_CHECK, 0, PHASE_SETUP, CHAN_ONCE, on_check },
	{ MSG_LOCKDOWN_APPLY, sizeof(struct address), PHASE_RUN, CHAN_ONCE,
	    on_lock },
	{ MSG_LOCKDOWN_COMMIT, 0, PHASE_STOP, CHAN_ONCE, on_commit },
	{ 0 },
};

static void
describe_job(const struct plan *plan)
{
	const struct passwd *pw = getpwuid(plan->uid);

	job.account = (struct account){ plan->uid, plan->gid };
	if ((job.has_account = pw != NULL))
		snprintf(job.name, sizeof(job.name), "%s", pw->pw_name);
	else
		snprintf(job.name, sizeof(job.name), "uid %u", plan->uid);
	job.groups = account_groups(&job.account, &job.ngroups);
	job.keeps_sudo = plan->lockdown.preserve_sudo ||
	    plan->mode == MODE_AUDIT;
	job.keeps_containers = plan->lockdown.preserve_containers ||
	    plan->mode == MODE_AUDIT;
}

int
main(void)
{
	/* Only the monitor's word or its end stops us, between two requests. */
	signal(SIGHUP, SIG_IGN);
	signal(SIGINT, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGTERM, SIG_IGN);
	umask(022);
	role_init(from_monitor, NULL);
	describe_job(self.plan);
	has_systemd = sd_booted() > 0;
	if (atexit(undo) != 0)
		fatalx("atexit");
	role_loop();
}
