/*
 * The changes that picket-runnerd makes. Until change_commit(), each is added
 * to a list so that it can be undone.
 *
 * The job can rename most of these files, so they are given as O_PATH
 * descriptors and never by path. Each call returns false with errno.
 */
#ifndef LOCKDOWN_RUNNERD_CHANGE_H
#define LOCKDOWN_RUNNERD_CHANGE_H

#include "common/runner.h"

/* `id` is the guard's, whose directory in /run/picket takes some mounts. */
void change_init(const char *id);

bool change_make_undumpable(const struct proc_id *);
/* Gives a file to root, and takes away all of its permissions. */
bool change_close_file(int fd);
/* Mounts a directory read-only on itself. */
bool change_make_read_only(int dir);
/*
 * Keeps all but root from renaming or removing a file in `parent`, or any
 * directory above it.
 */
bool change_prevent_rename(int parent, int fd);

/* Returns false if any change could not be undone. */
bool change_undo(void);
void change_commit(void);

#endif
