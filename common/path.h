/*
 * The path walk, and small helpers for files and directories.
 *
 * A "real" path is absolute and has no symbolic link, "." or "..". A request is
 * checked against the real path of its object, and that same path is then
 * opened without following any link. If something is swapped in between, the
 * open either fails or gives an object that has the name that was checked.
 */
#ifndef COMMON_PATH_H
#define COMMON_PATH_H

#include <sys/stat.h>

#include <dirent.h>

#include "common/util.h"

/* What to do if a path's last component is a symbolic link. */
enum last_link {
	LINK_FOLLOWED,
	LINK_KEPT,   /* not followed, unless a slash follows (O_NOFOLLOW) */
	LINK_NAMED,  /* never followed: the call makes or removes that name */
	LINK_FILLED, /* followed, unless a slash follows (O_CREAT) */
};

/*
 * Receives one component: its path, the real path of the directory that it is
 * in, and its lstat(2). The root directory is its own parent.
 */
typedef void path_visit_fn(const char *path, const char *parent,
    const struct stat *);

/* The options and results of real_path(). Zeroed, it acts like realpath(3). */
struct walk {
	enum last_link last;
	pid_t self; /* the process that /proc/self means; zero for ours */
	bool
	    by_text; /* assume that there is no link, and make no system call */
	/* Optional. If it returns false, the walk ends with EPERM. */
	bool (*may_follow)(const void *arg, const char *link);
	const void *arg;
	path_visit_fn *visit; /* optional; see path_walk() */

	/* The walk fills in the rest. */
	bool slash;	  /* the path ends in a slash */
	unsigned dots;	  /* 1 or 2 if its last component is "." or ".." */
	unsigned crossed; /* the RESOLVE_ flags that would have stopped it */
};

/*
 * Resolves an absolute path, whose last component need not exist. Returns 0 or
 * an errno. If a directory in the path is missing or cannot be searched, `real`
 * still receives the path that was meant. After any other failure it is empty.
 */
int real_path(struct walk *, const char *path, char real[PATH_MAX]);
/*
 * Calls `visit` for everything that the kernel passes through when it looks up
 * an absolute path: the root, each directory, each symbolic link and then the
 * components of its target, and the final object. It may visit one twice.
 * The walk ends at the first component that is missing, which is no failure.
 * Returns 0, or an errno if some component may have gone unvisited.
 */
int path_walk(const char *path, path_visit_fn *visit);
/* After a walk: if the last component is a link, is that link the object? */
bool keeps_link(const struct walk *);
/* How open(2) with these flags treats a link as the last component. */
enum last_link open_last_link(int flags);

/* open(2) with O_CLOEXEC. Fails with ELOOP if any component is a link. */
int real_open(const char *real, int flags, mode_t mode);
/* Opens the parent directory with O_PATH, and points to the last component. */
int real_parent(const char *real, const char **name);
/* Do the two describe the same inode? */
bool same_file(const struct stat *, const struct stat *);
/* Is the path that directory, or below it? */
bool real_within(const char *real, const char *folder);
/*
 * Searches a list such as PATH for an executable file of that name, and moves
 * `folders` past the entry that had it, so that another call finds the next.
 * Relative entries are skipped, because they could lead anywhere.
 */
bool real_program(const char **folders, const char *name, char found[PATH_MAX]);

/* opendir(3) relative to `parent`. Fails if `name` is a symbolic link. */
DIR *dir_open(int parent, const char *name);
/* readdir(3) without "." and "..". */
struct dirent *dir_next(DIR *);

/* close(2) that accepts -1 and preserves errno. */
void close_quietly(int fd);
/*
 * Reads until the end of the file, or until it has more than `max` bytes, into
 * an allocated buffer with a final NUL. Closes the descriptor, which may be the
 * -1 of a failed open. Returns false with errno set, which is EFBIG if the file
 * yields 64 MiB more than its st_size.
 */
bool read_all(int fd, size_t max, char **data, size_t *size);

#endif
