/*
 * Root's PATH has /usr/local/bin before the system's directories, but the job
 * must stay able to install tools there. So systemd drop-ins make services
 * search it last, and keep cron from executing anything in it.
 */
#include <sys/statvfs.h>

#include <unistd.h>

#include "common/log.h"
#include "lockdown/baseline.h"
#include "lockdown/change.h"
#include "lockdown/job.h"
#include "lockdown/stage.h"
#include "lockdown/units.h"
#include "lockdown/util.h"

#define LOCAL_BIN "/usr/local/bin"
#define SEARCH	  "/usr/sbin:/usr/bin:/sbin:/bin:/usr/local/sbin:" LOCAL_BIN

/* This applies to a service's command, and is its PATH unless it sets one. */
static const char for_services[] = "[Service]\nExecSearchPath=" SEARCH "\n";
/* systemd before 250 ignores ExecSearchPath, so the default PATH is set too. */
static const char for_manager[] = "[Manager]\nDefaultEnvironment=PATH=" SEARCH
				  "\n";

/*
 * A crontab sets its own PATH, and systemd-tmpfiles-clean names its command
 * without a directory. These units get noexec mounts instead, since a PATH
 * search skips a file that cannot be executed.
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
	baseline_watch(DRIFT_LOCKDOWN, WATCH_CONTENTS, path);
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

	if (job.keeps_sudo || !has_systemd() || !job_can_change(LOCAL_BIN))
		return;
	applied = true;
	drop_in("system/service", "picket-search.conf", for_services);
	drop_in("system.conf", "picket-search.conf", for_manager);
	for (size_t i = 0; i < nitems(crons); i++)
		drop_in(path_format(unit, "system/%s", crons[i]),
		    "picket-exec.conf", for_cron);
	units_changed();
	units_reload();
	units_require_success();
	for (size_t i = 0; i < nitems(crons); i++) {
		restarted[i] = unit_runs(crons[i]);
		if (restarted[i] && !restart(crons[i]))
			fatalx("cannot restart %s", crons[i]);
	}
}

/* Checks the noexec mount in each restarted unit's own mount namespace. */
static void
search_verify(void)
{
	char path[PATH_MAX];
	struct statvfs fs;

	for (size_t i = 0; i < nitems(crons); i++) {
		pid_t pid = restarted[i] ? unit_main_pid(crons[i]) : 0;
		uint64_t deadline = now_ms() + LOCKDOWN_TIMEOUT_MS;

		/* systemd calls a unit started before its mounts are made. */
		path_format(path, "/proc/%d/root" LOCAL_BIN, pid);
		while (pid != 0 && statvfs(path, &fs) == 0 &&
		    !(fs.f_flag & ST_NOEXEC)) {
			if (now_ms() > deadline)
				fatalx("%s can still run what is in " LOCAL_BIN,
				    crons[i]);
			usleep(LOCKDOWN_POLL_US);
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

const struct stage stage_search_path = {
	.name = "root's search path",
	.apply = search_apply,
	.verify = search_verify,
	.undo = search_undo,
};
