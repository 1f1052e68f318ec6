/* The machine's mounts, from /proc/self/mountinfo. */
#include <errno.h>
#include <fnmatch.h>
#include <sha2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/baseline/baseline.h"

/* When snapd starts, it mounts a small image to see whether that works. */
#define SNAPD_CHECK "/tmp/@(syscheck|sanity)-mountpoint-+([0-9])"

/* The first fields of a line. Optional ones, "-" and the type follow. */
enum {
	ID,
	PARENT,
	DEVICE,
	ROOT,
	MOUNT_POINT,
	OPTIONS,
	FIELDS
};

/* A login, a timer or an automount makes these mounts come and go. */
static const char *const transient[] = {
	"/boot",
	"/boot/efi",
	"/efi",
	"/proc/sys/fs/binfmt_misc",
	"/run/credentials/*",
	"/run/picket/*",
	"/run/snapd/ns*",
	"/run/user/*",
	"/snap/*",
	"/sys/kernel/debug/tracing",
};

static bool
is_transient(const char *mount_point, const char *type, const char *options)
{
	for (size_t i = 0; i < nitems(transient); i++) {
		if (fnmatch(transient[i], mount_point, 0) == 0)
			return true;
	}
	/* Any user may make a FUSE mount that only that user can enter. */
	return strncmp(type, "fuse", 4) == 0 &&
	    strstr(options, ",user_id=0,") == NULL &&
	    strstr(options, ",allow_other") == NULL;
}

static bool
parse_line(char *line, mount_fn *fn, void *arg)
{
	struct baseline_mount mount = { 0 };
	char *fields[FIELDS], *type;
	SHA2_CTX sha;

	SHA256Init(&sha);
	for (size_t i = 0; i < FIELDS; i++) {
		fields[i] = strsep(&line, " ");
		if (line == NULL)
			return false;
		if (i != PARENT)
			SHA256Update(&sha, (uint8_t *)fields[i],
			    strlen(fields[i]) + 1);
	}
	SHA256Final(mount.digest, &sha);
	if ((type = strstr(line, "- ")) == NULL)
		return false;
	snprintf(mount.path, sizeof(mount.path), "%s", fields[MOUNT_POINT]);
	mount.is_brief = fnmatch(SNAPD_CHECK, mount.path, FNM_EXTMATCH) == 0;
	if (!is_transient(fields[MOUNT_POINT], &type[2], strrchr(type, ' ')))
		fn(&mount, strtoull(fields[ID], NULL, 10), arg);
	return true;
}

bool
mounts_for_each(mount_fn *fn, void *arg)
{
	FILE *file = fopen("/proc/self/mountinfo", "re");
	char *line = NULL;
	size_t size = 0;
	bool whole;

	if (file == NULL)
		return false;
	errno = EBADMSG;
	while (getline(&line, &size, file) != -1 && parse_line(line, fn, arg))
		continue;
	whole = feof(file);
	free(line);
	fclose(file);
	return whole;
}
