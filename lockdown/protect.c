/*
 * --protect is for files that something outside Picket runs by name after the
 * job, as the runner does with an Action's post step. Each becomes read-only,
 * and no component of its path can be renamed. Audit mode protects nothing,
 * because the job's own chown -R or rm -r would fail there.
 */
#include <stdlib.h>

#include "common/role.h"
#include "lockdown/change.h"
#include "lockdown/job.h"
#include "lockdown/stage.h"
#include "lockdown/util.h"

/* This is outside /run/picket, because the probe ignores mounts there. */
#define ALIASES	    "/run/picket-held"
#define ALIASES_MAX 128

static struct stat aliased[ALIASES_MAX];
static size_t naliased;

static bool
has_alias(const struct stat *st)
{
	for (size_t i = 0; i < naliased; i++) {
		if (same_file(&aliased[i], st))
			return true;
	}
	return false;
}

/*
 * Keeps the job from renaming or removing one component of a path. The kernel
 * refuses both with EBUSY for a mount point, through whichever path the mount
 * was made. So the component is bound to an alias in ALIASES, and mounted on
 * there. A mount at the real path would make the job's rename(2) and link(2)
 * between its home and its workspace fail with EXDEV.
 */
static void
prevent_rename(const char *path, const char *parent, const struct stat *st)
{
	char alias[PATH_MAX];

	if (!job_can_change(parent) || has_alias(st))
		return;
	if (naliased == ALIASES_MAX)
		fatalx("--protect needs more than %d mounts", ALIASES_MAX);
	change_mkdir(ALIASES);
	if (chmod(ALIASES, 0700) == -1)
		fatal("%s", ALIASES);
	path_format(alias, ALIASES "/%zu", naliased);
	if (S_ISDIR(st->st_mode))
		change_mkdir(alias);
	else
		change_write(alias, 0600, "");
	change_bind(path, alias, false, DRIFT_LOCKDOWN);
	/* This second mount makes the component itself a mount point. */
	change_bind(path, alias, false, DRIFT_LOCKDOWN);
	aliased[naliased++] = *st;
}

static void
protect_apply(void)
{
	const struct plan *plan = self.plan;
	char real[PATH_MAX];

	if (job.is_audited)
		return;
	for (size_t i = 0; i < plan->lockdown.nprotected; i++)
		xpath_walk(plan->lockdown.protected[i], prevent_rename);
	for (size_t i = 0; i < plan->lockdown.nprotected; i++) {
		if (realpath(plan->lockdown.protected[i], real) == NULL)
			fatal("cannot protect %s", plan->lockdown.protected[i]);
		change_bind(real, real, false, DRIFT_LOCKDOWN);
	}
}

static void
protect_verify(void)
{
	if (job.is_audited)
		return;
	for (size_t i = 0; i < self.plan->lockdown.nprotected; i++) {
		if (job_can_change(self.plan->lockdown.protected[i]))
			fatalx("%s can still change %s", job.name,
			    self.plan->lockdown.protected[i]);
	}
}

const struct stage stage_protect = {
	.name = "the protected files",
	.apply = protect_apply,
	.verify = protect_verify,
};
