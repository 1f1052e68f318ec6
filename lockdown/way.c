/* What the kernel passes through when it looks a path up. */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "lockdown/lockdown.h"

#define LINKS_MAX 16

static void
walk(const char *path, way_fn *fn, int links)
{
	char parent[PATH_MAX], target[PATH_MAX] = "", whole[PATH_MAX];
	const char *name = strrchr(path, '/');
	struct stat st;

	if (links > LINKS_MAX)
		fatalx("%s has too many symbolic links", path);
	path_format(parent, "%.*s", (int)MAX(name - path, 1), path);
	if (strcmp(path, "/") != 0) {
		walk(parent, fn, links);
		if (fnmatch("/?(.|..)", name, FNM_EXTMATCH) == 0)
			return;
	}
	if (lstat(path, &st) == -1) {
		if (errno != ENOENT)
			fatal("%s", path);
		return;
	}
	fn(path, parent, &st);
	if (!S_ISLNK(st.st_mode))
		return;
	if (readlink(path, target, sizeof(target) - 1) == -1)
		fatal("%s", path);
	path_format(whole, "%s/%s", parent, target);
	walk(target[0] == '/' ? target : whole, fn, links + 1);
}

void
way_walk(const char *path, way_fn *fn)
{
	walk(path, fn, 0);
}
