/* The machine's mounts, from /proc/self/mountinfo. */
#include <errno.h>
#include <fnmatch.h>
#include <sha2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/baseline/baseline.h"

/* The fields of a line; optional ones and "-" come before the type. */
enum {
	ID,
	PARENT,
	DEVICE,
	ROOT,
	PLACE,
	OPTIONS,
	FIELDS
};

/* Mounts that a login, a timer or a mere look at a folder brings about. */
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
is_transient(const char *place, const char *type, const char *options)
{
	for (size_t i = 0; i < nitems(transient); i++) {
		if (fnmatch(transient[i], place, 0) == 0)
			return true;
	}
	/* Any user may mount these, and root cannot enter them. */
	return strncmp(type, "fuse", 4) == 0 &&
	    strstr(options, ",user_id=0,") == NULL &&
	    strstr(options, ",allow_other") == NULL;
}

static bool
take_line(char *line, mount_fn *fn, void *arg)
{
	struct mount_mark mark = { 0 };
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
	SHA256Final(mark.digest, &sha);
	if ((type = strstr(line, "- ")) == NULL)
		return false;
	snprintf(mark.path, sizeof(mark.path), "%s", fields[PLACE]);
	if (!is_transient(fields[PLACE], &type[2], strrchr(type, ' ')))
		fn(&mark, strtoull(fields[ID], NULL, 10), arg);
	return true;
}

bool
survey_mounts(mount_fn *fn, void *arg)
{
	FILE *file = fopen("/proc/self/mountinfo", "re");
	char *line = NULL;
	size_t size = 0;
	bool whole;

	if (file == NULL)
		return false;
	errno = EBADMSG;
	while (getline(&line, &size, file) != -1 && take_line(line, fn, arg))
		continue;
	whole = feof(file);
	free(line);
	fclose(file);
	return whole;
}
