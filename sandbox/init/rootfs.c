/*
 * Sets up the sandbox's root for the user. All that is written here goes to
 * gVisor's overlay, and is discarded. A step that an unusual image or a
 * read-only mount makes impossible is skipped.
 */
#include <sys/stat.h>

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "sandbox/init/init.h"

static const char *const folders[] = { "/", "/etc", "/home", "/run", "/usr",
	"/usr/bin", "/var" };

static const char *const links[][2] = {
	{ "/etc/hosts", SANDBOX_DIR "/hosts" },
	{ "/etc/resolv.conf", SANDBOX_DIR "/resolv.conf" },
	{ "/usr/bin/sudo", SANDBOX_INIT },
};

/*
 * The machine's copies of these cannot be opened, which would make useradd(8)
 * fail, so they are removed from the overlay.
 */
static const char *const account_files[] = { "/etc/.pwd.lock", "/etc/gshadow",
	"/etc/shadow" };

static const char *
variable(const struct exec_request *request, const char *prefix)
{
	for (char **entry = request->env; *entry != NULL; entry++) {
		if (strncmp(*entry, prefix, strlen(prefix)) == 0)
			return *entry + strlen(prefix);
	}
	return "";
}

static bool
lists_id(const char *path, unsigned id)
{
	FILE *file = fopen(path, "re");
	char line[4096], wanted[16];
	bool found = false;

	snprintf(wanted, sizeof(wanted), ":%u:", id);
	while (file != NULL && !found && fgets(line, sizeof(line), file)) {
		const char *third = strchr(line, ':');

		third = third == NULL ? NULL : strchr(&third[1], ':');
		found = third != NULL &&
		    strncmp(third, wanted, strlen(wanted)) == 0;
	}
	if (file != NULL)
		fclose(file);
	return found;
}

static int
open_unless_listed(const char *path, unsigned id)
{
	return lists_id(path, id) ?
	    -1 :
	    open(path, O_WRONLY | O_APPEND | O_CREAT, 0644);
}

static void
add_account(const struct exec_request *request)
{
	const char *name = variable(request, "USER=");
	const char *home = variable(request, "HOME=");
	uid_t uid = request->head.uid;
	gid_t gid = request->head.gid;
	int fd;

	if ((fd = open_unless_listed("/etc/passwd", uid)) != -1) {
		dprintf(fd, "%s:x:%u:%u::%s:/bin/sh\n", name, uid, gid, home);
		close(fd);
	}
	if ((fd = open_unless_listed("/etc/group", gid)) != -1) {
		dprintf(fd, "%s:x:%u:\n", name, gid);
		close(fd);
	}
	if (mkdir(home, 0755) == 0 && chown(home, uid, gid) == -1)
		rmdir(home);
}

void
rootfs_setup(const struct exec_request *request)
{
	umask(022);
	/* The launcher made some of these as the user; give them to root. */
	for (size_t i = 0; i < nitems(folders); i++) {
		if (mkdir(folders[i], 0755) == -1 &&
		    strcmp(folders[i], request->folder) != 0 &&
		    chown(folders[i], 0, 0) == -1)
			continue;
	}
	mkdir("/root", 0700);
	for (size_t i = 0; i < nitems(links); i++) {
		unlink(links[i][0]);
		if (symlink(links[i][1], links[i][0]) == -1)
			continue;
	}
	for (size_t i = 0; i < nitems(account_files); i++) {
		if (close(open(account_files[i], O_RDONLY)) == -1)
			unlink(account_files[i]);
	}
	add_account(request);
}
