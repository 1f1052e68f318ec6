/*
 * Real paths. A request is judged by the real path of its object, and that
 * very path is then opened without following any link. Whatever is swapped in
 * between, the open fails or gives an object that has the judged name.
 */
#ifndef COMMON_LIBPICKET_REAL_H
#define COMMON_LIBPICKET_REAL_H

#include <sys/types.h>

#include "common/util.h"

struct walk {
	bool keep_last; /* a link at the end is itself the object */
	pid_t self;	/* whom /proc/self stands for; zero for us */
	/* Optional. If it says no, the walk ends with EPERM. */
	bool (*may_follow)(const void *arg, const char *link);
	const void *arg;
};

/*
 * Resolves an absolute path, whose last part need not exist. Returns 0 or an
 * errno. If a folder on the way is missing or closed, `real` still holds the
 * path that was meant; after any other failure it is empty.
 */
int real_path(const struct walk *, const char *path, char real[PATH_MAX]);
/* open(2) with O_CLOEXEC, which fails with ELOOP at any link on the way. */
int real_open(const char *real, int flags, mode_t mode);
/* An O_PATH descriptor of the folder, and the name in it. */
int real_parent(const char *real, const char **name);
/* Is the path that folder, or below it? */
bool real_within(const char *real, const char *folder);
/*
 * Takes folders off a list such as PATH, until one has an executable file of
 * that name. A relative folder, which could be anywhere, never counts.
 */
bool real_program(const char **folders, const char *name, char found[PATH_MAX]);

#endif
