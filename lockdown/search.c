/*
 * Root looks for programs in /usr/local/bin first, and the job must go on
 * installing tools there. So root's daemons are told to look elsewhere.
 */
#include <sys/statvfs.h>

#include <unistd.h>

#include "lockdown/lockdown.h"

#define LOCAL_BIN "/usr/local/bin"
#define SEARCH	  "/usr/sbin:/usr/bin:/sbin:/bin:/usr/local/sbin:" LOCAL_BIN

/* For a service's own command, and as its PATH unless it sets one. */
static const char for_services[] = "[Service]\nExecSearchPath=" SEARCH "\n";
/* Before systemd 250 that is ignored, and only PATH can be set. */
static const char for_manager[] = "[Manager]\nDefaultEnvironment=PATH=" SEARCH
				  "\n";

/*
 * A crontab sets its own PATH, and the last of these names no folder for its
 * command. A search passes over what cannot run.
 */
static const char for_cron[] = "[Service]\n"
			       "NoExecPaths=-" LOCAL_BIN " -/opt -/home\n";
static const char *const crons[] = { "cron.service", "anacron.service",
	"systemd-tmpfiles-clean.service" };

static bool applied, restarted[nitems(crons)];

static void
drop_in(const char *below, const char *name, const char *text)
{
	char folder[PATH_MAX], path[PATH_MAX];

	change_mkdir(path_format(folder, "/run/systemd/%s.d", below));
	change_write(path_format(path, "%s/%s", folder, name), 0644, text);
	baseline_pin(DRIFT_LOCKDOWN, PIN_CONTENTS, path);
}

static bool
restart(const char *unit)
{
	return unit_request("TryRestartUnit", unit) && unit_wait(unit) &&
	    !unit_is(unit, "ActiveState", "failed");
}

static void
search_apply(void)
{
	char unit[PATH_MAX];

	if (job.keeps_sudo || !has_systemd || !job_can_change(LOCAL_BIN))
		return;
	applied = true;
	drop_in("system/service", "picket-search.conf", for_services);
	drop_in("system.conf", "picket-search.conf", for_manager);
	for (size_t i = 0; i < nitems(crons); i++)
		drop_in(path_format(unit, "system/%s", crons[i]),
		    "picket-exec.conf", for_cron);
	units_changed();
	units_reload();
	units_insist();
	for (size_t i = 0; i < nitems(crons); i++) {
		restarted[i] = unit_runs(crons[i]);
		if (restarted[i] && !restart(crons[i]))
			fatalx("cannot restart %s", crons[i]);
	}
}

/* Looks at the folder as the running cron sees it. */
static void
search_verify(void)
{
	char path[PATH_MAX];
	struct statvfs fs;

	for (size_t i = 0; i < nitems(crons); i++) {
		pid_t pid = restarted[i] ? unit_main_pid(crons[i]) : 0;
		uint64_t deadline = now_ms() + HOST_PATIENCE_MS;

		/* Its start counts as done before its mounts are made. */
		path_format(path, "/proc/%d/root" LOCAL_BIN, pid);
		while (pid != 0 && statvfs(path, &fs) == 0 &&
		    !(fs.f_flag & ST_NOEXEC)) {
			if (now_ms() > deadline)
				fatalx("%s can still run what is in " LOCAL_BIN,
				    crons[i]);
			usleep(HOST_POLL_US);
		}
	}
}

static bool
search_undo(void)
{
	bool undone;

	if (applied)
		units_changed();
	undone = units_reload();
	for (size_t i = 0; i < nitems(crons); i++) {
		if (restarted[i] && !restart(crons[i]))
			undone = false;
	}
	return undone;
}

const struct step step_search = {
	.name = "root's search path",
	.apply = search_apply,
	.verify = search_verify,
	.undo = search_undo,
};
