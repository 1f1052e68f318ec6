/*
 * O_PATH descriptors of an object and of its directory. They keep a request
 * tied to one object while the policy is checked or the user is asked.
 */
#ifndef COMMON_PATH_HANDLE_H
#define COMMON_PATH_HANDLE_H

#include "common/path.h"

struct path_handle {
	struct walk walk; /* the caller fills this in */
	char real[PATH_MAX];
	const char *name; /* the last component of `real` */
	int parent;
	int object; /* -1 if nothing has that name */
	struct stat st;
};

/*
 * Resolves the path and opens the descriptors. Returns as real_path() does.
 * After a failure none is open, and releasing the handle does nothing.
 */
int path_handle_acquire(struct path_handle *, const char *path);
void path_handle_release(struct path_handle *);

/*
 * The errno that open(2), or unlink(2) or rmdir(2), would give for this kind of
 * object whatever the caller's permissions, or 0.
 */
int path_handle_open_error(const struct path_handle *, int flags);
int path_handle_removal_error(const struct path_handle *, bool folder);

/* Does the name still lead to the object? ESTALE if it leads to another. */
bool path_handle_is_current(const struct path_handle *);
/* Opens or creates the object. ESTALE if another one has taken its name. */
int path_handle_open(const struct path_handle *, int flags, mode_t mode);

#endif
