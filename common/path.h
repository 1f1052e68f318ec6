/*
 * Real paths. A request is judged by the real path of its object, and that
 * very path is then opened without following any link. Whatever is swapped in
 * between, the open fails or gives an object that has the judged name.
 */
#ifndef COMMON_PATH_H
#define COMMON_PATH_H

#include <sys/stat.h>

#include "common/util.h"

/* What becomes of a link in a path's last place. */
enum last_link {
	LINK_FOLLOWED,
	LINK_KEPT,   /* unless a slash follows, as with O_NOFOLLOW */
	LINK_NAMED,  /* kept even then: the call makes or removes that name */
	LINK_FILLED, /* followed, as with O_CREAT, unless a slash follows */
};

struct walk {
	enum last_link last;
	pid_t self;   /* whom /proc/self stands for; zero for us */
	bool by_text; /* take it that there is no link */
	/* Optional. If it says no, the walk ends with EPERM. */
	bool (*may_follow)(const void *arg, const char *link);
	const void *arg;

	/* The walk fills in the rest. */
	bool slash;	  /* the path ends in one */
	unsigned dots;	  /* its last name is "." or ".." */
	unsigned crossed; /* the RESOLVE_ flags that would have stopped it */
};

/*
 * Resolves an absolute path, whose last part need not exist. Returns 0 or an
 * errno. If a folder on the way is missing or closed, `real` still holds the
 * path that was meant; after any other failure it is empty.
 */
int real_path(struct walk *, const char *path, char real[PATH_MAX]);
/* After a walk: is a link in the last place itself the object? */
bool keeps_link(const struct walk *);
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
	struct walk walk; /* the caller fills this in */
	char real[PATH_MAX];
	const char *name;
	int parent;
	int object; /* -1 if there is none */
	struct stat st;
};

/* As real_path(). After a failure nothing is held, and a drop does nothing. */
int pin_take(struct pin *, const char *path);
void pin_drop(struct pin *);
/* What the kernel would say to anyone who tried that: an errno, or 0. */
int pin_open_error(const struct pin *, int flags);
int pin_removal_error(const struct pin *, bool folder);
/* Both fail with ESTALE if another object has taken the name. */
bool pin_holds(const struct pin *);
int pin_open(const struct pin *, int flags, mode_t mode);

enum last_link open_last_link(int flags);
/* Takes -1, and leaves errno alone. */
void close_quietly(int fd);
/*
 * Reads to the end or past `max`, adds a NUL, and closes the descriptor, which
 * may be the -1 of a failed open. 64 MiB past the file's stated size is EFBIG.
 */
bool read_all(int fd, size_t max, char **data, size_t *size);

#endif
