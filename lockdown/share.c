/*
 * GitHub's images let everyone write all of /usr/share, and actions install
 * tools under new names there. Root's programs use too much of it to list, so
 * every entry that exists becomes read-only, and the sticky bit keeps it from
 * being replaced. The job can still add entries.
 */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/log.h"
#include "common/policy/text.h"
#include "lockdown/change.h"
#include "lockdown/job.h"
#include "lockdown/reclaim.h"
#include "lockdown/stage.h"
#include "lockdown/util.h"

#define SHARE "/usr/share"

/* The tools of a hosted image stay writable. */
static const char *const tools[] = { "apache-maven-*", "az_*", "dotnet",
	"gradle-*", "kotlinc", "miniconda", "rust", "sbt", "swift" };

/*
 * Root's programs read these if they exist, even if no package has made them.
 * Each one that is missing is created, empty.
 */
static const char *const reserved[] = {
	/* Daemons, and what they read on behalf of a unit or a device. */
	"apparmor", "apparmor-features", "apport", "binfmts", "cloud-init",
	"containers", "dbus-1", "defaults", "factory", "glib-2.0", "insserv",
	"iproute2", "kbd", "keymaps", "landscape", "netplan", "polkit-1",
	"systemd", "udev", "update-notifier",
	/* Logins, keys and certificates. */
	"ca-certificates", "crypto-policies", "keyrings", "keyutils", "p11-kit",
	"pam", "pam-configs", "pam.d", "pki", "selinux",
	/* Packages, and the hooks that run when one is installed. */
	"apt", "debconf", "dkms", "dpkg", "initramfs-tools", "kernel",
	"package-data-downloads", "unattended-upgrades",
	/* The search paths of shells, interpreters and the C library. */
	"awk", "bash-completion", "bashdb", "command-not-found", "fish", "gdb",
	"git-core", "i18n", "java", "lib", "locale", "lua", "misc", "nodejs",
	"perl", "perl5", "php", "pyshared", "python", "python3", "tcltk",
	"terminfo", "vim", "zoneinfo", "zsh"
};

static struct dirent **entries;
static int nentries;

static int
is_entry(const struct dirent *e)
{
	return strcmp(e->d_name, ".") != 0 && strcmp(e->d_name, "..") != 0;
}

static bool
is_tool(const char *name)
{
	return matches_any_glob(name, tools, nitems(tools));
}

/* The mount is made without a search for writable files, which takes long. */
static void
close_entry(const char *name)
{
	char path[PATH_MAX];
	struct stat st;

	if (lstat(path_format(path, SHARE "/%s", name), &st) == -1)
		return;
	if (!is_tool(name)) {
		reclaim_owner(path);
		if (S_ISDIR(st.st_mode) || S_ISREG(st.st_mode))
			change_bind(path, path, false, DRIFT_LOCKDOWN);
	} else if (S_ISREG(st.st_mode) && job_can_change(path)) {
		/*
		 * azure/powershell deletes an archive once it has unpacked it,
		 * which the sticky bit lets only the owner do.
		 */
		change_owner(path, &st, job.account.uid, st.st_gid, st.st_mode);
	}
}

/* If the job makes a name after the listing, it is closed like the others. */
static void
reserve(const char *name)
{
	char path[PATH_MAX];
	struct stat st;

	if (lstat(path_format(path, SHARE "/%s", name), &st) == -1)
		change_mkdir(path);
	else if (st.st_uid == job.account.uid)
		close_entry(name);
}

static void
share_apply(void)
{
	struct stat st;

	if (job.keeps_sudo || !job_can_change(SHARE))
		return;
	reclaim_and_share(SHARE);
	if (stat(SHARE, &st) == -1)
		fatal(SHARE);
	change_owner(SHARE, &st, st.st_uid, st.st_gid, st.st_mode | S_ISVTX);
	if ((nentries = scandir(SHARE, &entries, is_entry, alphasort)) == -1)
		fatal("cannot read " SHARE);
	for (int i = 0; i < nentries; i++)
		close_entry(entries[i]->d_name);
	for (size_t i = 0; i < nitems(reserved); i++)
		reserve(reserved[i]);
}

static void
require_closed(const char *name)
{
	char path[PATH_MAX];
	struct stat st;

	if (lstat(path_format(path, SHARE "/%s", name), &st) == 0 &&
	    !S_ISLNK(st.st_mode) && !is_tool(name) && job_can_change(path))
		fatalx("%s can still change %s", job.name, path);
}

static void
share_verify(void)
{
	for (int i = 0; i < nentries; i++)
		require_closed(entries[i]->d_name);
	for (size_t i = 0; entries != NULL && i < nitems(reserved); i++)
		require_closed(reserved[i]);
}

const struct stage stage_share = {
	.name = SHARE,
	.apply = share_apply,
	.verify = share_verify,
};
