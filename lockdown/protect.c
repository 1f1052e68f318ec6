/*
 * --protect: files that something outside Picket will run by name after the
 * job, as the runner does with an Action's post step. Each becomes read-only,
 * and nothing on the way to it can be renamed.
 */
#include <stdlib.h>

#include "lockdown/lockdown.h"

/* Not under /run/picket, where the probe lets mounts come and go. */
#define HOLDS	  "/run/picket-held"
#define HOLDS_MAX 128

static struct stat held[HOLDS_MAX];
static size_t nheld;

static bool
is_held(const struct stat *st)
{
	for (size_t i = 0; i < nheld; i++) {
		if (held[i].st_dev == st->st_dev &&
		    held[i].st_ino == st->st_ino)
			return true;
	}
	return false;
}

/*
 * The kernel will not rename or remove what has a mount on it, by whichever
 * path that was made. So the mount goes on a view of it, out of the way. One on
 * the folder itself would make the job's rename(2) and link(2) fail with EXDEV
 * between its home and its workspace.
 */
static void
hold(const char *path, const char *parent, const struct stat *st)
{
	char view[PATH_MAX];

	if (!job_can_change(parent) || is_held(st))
		return;
	if (nheld == HOLDS_MAX)
		fatalx("--protect needs more than %d mounts", HOLDS_MAX);
	change_mkdir(HOLDS);
	if (chmod(HOLDS, 0700) == -1)
		fatal("%s", HOLDS);
	path_format(view, HOLDS "/%zu", nheld);
	if (S_ISDIR(st->st_mode))
		change_mkdir(view);
	else
		change_write(view, 0600, "");
	change_bind(path, view, false, DRIFT_LOCKDOWN);
	change_bind(path, view, false, DRIFT_LOCKDOWN);
	held[nheld++] = *st;
}

static void
protect_apply(void)
{
	const struct plan *plan = self.plan;
	char real[PATH_MAX];

	for (size_t i = 0; i < plan->lockdown.nprotected; i++)
		way_walk(plan->lockdown.protected[i], hold);
	for (size_t i = 0; i < plan->lockdown.nprotected; i++) {
		if (realpath(plan->lockdown.protected[i], real) == NULL)
			fatal("cannot protect %s", plan->lockdown.protected[i]);
		change_bind(real, real, false, DRIFT_LOCKDOWN);
	}
}

static void
protect_verify(void)
{
	for (size_t i = 0; i < self.plan->lockdown.nprotected; i++) {
		if (job_can_change(self.plan->lockdown.protected[i]))
			fatalx("%s can still change %s", job.name,
			    self.plan->lockdown.protected[i]);
	}
}

const struct step step_protect = {
	.name = "the protected files",
	.apply = protect_apply,
	.verify = protect_verify,
};
