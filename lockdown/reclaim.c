/*
 * An image can give the job system directories by mistake, for example when it
 * unpacks an archive into / that has the uid of the archive's builder. The
 * owner of a directory can rename what is in it, so neither a mount nor the
 * sticky bit would protect a path below it.
 */
#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>

#include "common/policy/text.h"
#include "common/role.h"
#include "lockdown/change.h"
#include "lockdown/job.h"
#include "lockdown/reclaim.h"
#include "lockdown/stage.h"
#include "lockdown/util.h"
#include "proto/event.h"

#define LISTED_MAX 64

/* Only root should be able to change these. A parent precedes its children. */
static const struct {
	const char *path;
	bool with_contents;
} system_folders[] = {
	{ "/", false },
	{ "/etc", true },
	{ "/run", false },
	{ "/usr", true },
	{ "/usr/bin", true },
	{ "/usr/lib", true },
	{ "/usr/lib64", true },
	{ "/usr/libexec", true },
	{ "/usr/sbin", true },
	{ "/var", false },
	{ "/var/lib", false },
};

/* Images let the job write in these on purpose, so only owners are repaired. */
static const char *const tool_paths[] = { "/usr/lib/jvm*", "/usr/local*",
	"/usr/share*" };

/* auditd starts after the first repairs, so the report gets the list later. */
static char *listed[LISTED_MAX];
static size_t nlisted;

static void
announce(const char *path, size_t below)
{
	char text[PATH_MAX];

	if (nlisted == LISTED_MAX ||
	    (nlisted > 0 && strcmp(listed[nlisted - 1], path) == 0))
		return;
	if (below > 0)
		path = path_format(text, "%s and %zu paths below it", path,
		    below);
	log_warnx("%s could change %s, which is given back to root", job.name,
	    path);
	if ((listed[nlisted++] = strdup(path)) == NULL)
		fatal("strdup");
}

/* Returns true if it changed the owner. */
static bool
take_owner(const char *path)
{
	struct stat st;

	if (lstat(path, &st) == -1 || st.st_uid != job.account.uid ||
	    (!S_ISLNK(st.st_mode) && !job_can_change(path)))
		return false;
	/* A file that kept its set-ID bits would run as root for any caller. */
	change_owner(path, &st, 0, st.st_gid == job.account.gid ? 0 : st.st_gid,
	    S_ISDIR(st.st_mode) ? st.st_mode :
				  st.st_mode & ~(S_ISUID | S_ISGID));
	return true;
}

/* The group bits are also the mask of an ACL, so this overrides any ACL. */
static bool
take_write_access(const char *path)
{
	struct stat st;

	if (lstat(path, &st) == -1 || S_ISLNK(st.st_mode) ||
	    !job_can_change(path))
		return false;
	change_owner(path, &st, st.st_uid, st.st_gid,
	    st.st_mode & ~(S_IWGRP | S_IWOTH));
	return true;
}

static bool
take(const char *path)
{
	bool owned = take_owner(path);

	return take_write_access(path) || owned;
}

void
reclaim_owner(const char *path)
{
	if (take_owner(path))
		announce(path, 0);
}

void
reclaim(const char *path)
{
	if (take(path))
		announce(path, 0);
}

void
reclaim_and_share(const char *path)
{
	struct stat st;

	if (lstat(path, &st) == -1 || st.st_uid != job.account.uid ||
	    !job_can_change(path))
		return;
	change_owner(path, &st, 0, job.account.gid,
	    st.st_mode | S_IRWXG | S_ISVTX);
	announce(path, 0);
}

/*
 * Returns how many paths it changed. It enters only the directories that it had
 * to change, which spares it the search of a whole /usr. A directory is root's
 * before it is read, so the job cannot swap what is in it.
 */
static size_t
take_tree(const char *root, bool with_contents)
{
	char *const roots[] = { (char *)root, NULL };
	FTS *fts = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	size_t count = 0;
	FTSENT *e;

	if (fts == NULL)
		fatal("cannot read %s", root);
	while ((e = fts_read(fts)) != NULL) {
		const char *path = e->fts_path;
		bool taken;

		if ((errno = e->fts_errno) != 0 && errno != ENOENT)
			fatal("cannot read %s", path);
		if (e->fts_info == FTS_DP)
			continue;
		taken = matches_any_glob(path, tool_paths, nitems(tool_paths)) ?
		    take_owner(path) :
		    take(path);
		count += taken;
		if (!taken || !with_contents || job_can_change(path))
			fts_set(fts, e, FTS_SKIP);
	}
	fts_close(fts);
	return count;
}

static void
reclaim_check(void)
{
	for (size_t i = 0; !job.keeps_sudo && i < nitems(system_folders); i++) {
		size_t count = take_tree(system_folders[i].path,
		    system_folders[i].with_contents);

		if (count > 0)
			announce(system_folders[i].path, count - 1);
	}
}

static void
reclaim_verify(void)
{
	for (size_t i = 0; !job.keeps_sudo && i < nitems(system_folders); i++) {
		if (job_can_change(system_folders[i].path))
			fatalx("%s can still change %s", job.name,
			    system_folders[i].path);
	}
	for (size_t i = 0; i < nlisted; i++)
		inventory_send(self.monitor, INVENTORY_RECLAIMED, "%s",
		    listed[i]);
}

const struct stage stage_reclaim = {
	.name = "the owners of the system's folders",
	.check = reclaim_check,
	.verify = reclaim_verify,
};
