/*
 * Closing the places from which root takes code or rules. Only one that the job
 * can change gets a mount, so a well-kept machine gets none.
 */
#include <sys/statvfs.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "lockdown/lockdown.h"
#include "common/spawn.h"

#define SHARE "/usr/share"

/* Patterns for glob(3). All that is below each counts. */
static const char *const places[] = {
	"/etc/{anacrontab,crontab,cron.{d,daily,hourly,monthly,weekly}}",
	"/etc/{apt,dbus-1,default,init.d,logrotate.d,modprobe.d,pam.d}",
	"/etc/{polkit-1,security,ssh,sysctl.d,systemd,tmpfiles.d,udev}",
	"/etc/{environment,group,passwd,shadow,sudo.conf,ld.so.*}",
	"/run/{systemd/{system,generator*},tmpfiles.d,udev/rules.d}",
	"/usr/lib/{modprobe.d,pam.d,systemd,tmpfiles.d,udev}",
	"/usr/local/{sbin,lib/python3*/dist-packages}",
	"/usr/share/{apport,dbus-1,polkit-1}",
};

/* These are read as soon as they exist, so the job must not make them. */
static const char *const reserved[] = {
	"/usr/local/lib/modprobe.d",
	"/usr/local/lib/systemd",
	"/usr/local/lib/tmpfiles.d",
	"/usr/local/lib/udev",
	"/usr/local/share/dbus-1",
	"/usr/local/share/polkit-1",
};

/*
 * Root's daemons use too much of /usr/share to list. If the job can write
 * there, all of it closes but the tools that a hosted image keeps in it.
 */
static const char share_tools[] = SHARE
    "/{apache-maven-*,az_*,dotnet,gradle-*,kotlinc,miniconda,rust,sbt,swift}";

/* The second pass over the places must find nothing left to do. */
static bool verifying;
static uint64_t deadline;

bool
job_can_change(const char *path)
{
	struct statvfs fs;
	struct stat st;

	if (stat(path, &st) == -1 ||
	    !(S_ISDIR(st.st_mode) || S_ISREG(st.st_mode)))
		return false;
	/* An owner can give itself the right. */
	if (st.st_uid == job.account.uid)
		return statvfs(path, &fs) == -1 || !(fs.f_flag & ST_RDONLY);
	/* What an ACL grants shows in the group's bits. */
	return (st.st_mode & (S_IWGRP | S_IWOTH)) && job_can_write(path);
}

static void
mount_on_itself(const char *path, bool writable)
{
	if (verifying)
		fatalx("%s can still change %s", job.name, path);
	change_bind(path, path, writable, DRIFT_LOCKDOWN);
}

static bool
is_mount_point(const char *path)
{
	struct statx stx;

	return statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, 0, &stx) == 0 &&
	    (stx.stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

/*
 * A mount point cannot be renamed, except in a namespace without the mount.
 * There the sticky bit holds, if the job owns neither it nor its parent.
 */
static void
hold(const char *path, const char *parent, const struct stat *st)
{
	struct stat above;

	if (!job_can_change(parent))
		return;
	if (stat(parent, &above) == 0 && !(above.st_mode & S_ISVTX) &&
	    above.st_uid != job.account.uid && st->st_uid != job.account.uid)
		change_make_sticky(parent, above.st_mode);
	if (!is_mount_point(path))
		mount_on_itself(path, true);
}

/* Finds the file or folder that a name leads to, and keeps it leading there. */
static bool
hold_way(const char *given, char path[PATH_MAX])
{
	struct stat st;

	if (realpath(given, path) == NULL || stat(path, &st) == -1 ||
	    !(S_ISDIR(st.st_mode) || S_ISREG(st.st_mode)))
		return false;
	way_walk(given, hold);
	return true;
}

static void
close_file(const char *given)
{
	char path[PATH_MAX];

	if (hold_way(given, path) && job_can_change(path))
		mount_on_itself(path, false);
}

/* A link may lead out of the place, to a unit's file in /opt for one. */
static void
close_tree(const char *given)
{
	char path[PATH_MAX], *const roots[] = { path, NULL };
	bool closed = false;
	const FTSENT *e;
	FTS *fts;

	if (!hold_way(given, path))
		return;
	if ((fts = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL)) == NULL)
		fatal("cannot read %s", path);
	while ((e = fts_read(fts)) != NULL) {
		if (now_ms() > deadline)
			fatalx("looking through %s took too long", path);
		if ((errno = e->fts_errno) != 0 && errno != ENOENT)
			fatal("cannot read %s", e->fts_path);
		if (e->fts_info == FTS_SL)
			close_file(e->fts_path);
		else if (!closed && e->fts_info != FTS_DP &&
		    (closed = job_can_change(e->fts_path)))
			mount_on_itself(path, false);
	}
	fts_close(fts);
}

static void
each_match(const char *pattern, void (*fn)(const char *))
{
	glob_t matches;
	int status = glob(pattern, GLOB_BRACE, NULL, &matches);

	if (status == GLOB_NOMATCH)
		return;
	if (status != 0)
		fatalx("cannot look for %s", pattern);
	for (size_t i = 0; i < matches.gl_pathc; i++)
		fn(matches.gl_pathv[i]);
	globfree(&matches);
}

static void
reopen(const char *path)
{
	struct stat st;

	if (lstat(path, &st) == 0 && S_ISDIR(st.st_mode))
		mount_on_itself(path, true);
}

/* This empty folder outlasts a reboot. */
static void
reserve(const char *path)
{
	char copy[PATH_MAX], *existing = path_format(copy, "%s", path);

	while (access(existing, F_OK) == -1)
		existing = dirname(existing);
	if (job_can_change(existing))
		change_mkdir(path);
	close_tree(path);
}

/* The monitor runs a helper as root again if its role dies. */
static void
close_picket(void)
{
	char path[PATH_MAX];

	spawn_data_path(".", path);
	close_tree(path);
	spawn_data_path("../../bin/picket", path);
	close_file(path);
}

/* With sudo the job needs none of these, and its apt-get needs them open. */
static void
close_all(void)
{
	if (job.keeps_sudo)
		return;
	deadline = now_ms() + HOST_PATIENCE_MS;
	if (job_can_change(SHARE)) {
		mount_on_itself(SHARE, false);
		each_match(share_tools, reopen);
	}
	for (size_t i = 0; i < nitems(reserved); i++)
		reserve(reserved[i]);
	for (size_t i = 0; i < nitems(places); i++)
		each_match(places[i], close_tree);
	close_picket();
}

static void
places_apply(void)
{
	const struct dirent *e;
	char path[PATH_MAX];
	DIR *helpers;

	close_all();
	spawn_data_path(".", path);
	if ((helpers = opendir(path)) == NULL)
		fatal("cannot read %s", path);
	while ((e = readdir(helpers)) != NULL) {
		spawn_data_path(e->d_name, path);
		if (fnmatch("picket-*", e->d_name, 0) == 0)
			baseline_pin(DRIFT_EXECUTABLE, PIN_TARGET, path);
	}
	closedir(helpers);
}

static void
places_verify(void)
{
	verifying = true;
	close_all();
}

const struct step step_places = {
	.name = "the system's folders",
	.apply = places_apply,
	.verify = places_verify,
};
