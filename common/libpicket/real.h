/*
 * Real paths. A request is judged by the real path of its object, and that
 * very path is then opened without following any link. Whatever is swapped in
 * between, the open fails or gives an object that has the judged name.
 */
#ifndef COMMON_LIBPICKET_REAL_H
#define COMMON_LIBPICKET_REAL_H

#include <sys/stat.h>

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

/* An object, or its absence, held on to while someone is asked about it. */
struct pin {
	char real[PATH_MAX]; /* the caller fills this in */
	const char *name;
	int parent;
	int object; /* -1 if there is none */
	struct stat st;
};

bool pin_take(struct pin *);
void pin_drop(struct pin *);
/* Both fail with ESTALE if another object has taken the name. */
bool pin_holds(const struct pin *);
int pin_open(const struct pin *, int flags, mode_t mode);

/* Does open(2) with these flags stop at a link in the last place? */
bool open_keeps_last(int flags);
/* Takes -1, and leaves errno alone. */
void close_quietly(int fd);
/*
 * Reads to the end or past `max`, adds a NUL, and closes the descriptor, which
 * may be the -1 of a failed open.
 */
bool read_all(int fd, size_t max, char **data, size_t *size);

#endif
