/*
 * Finds the files that git tracks, by reading gitformat-index(5) directly.
 * Running git would let a repository's config choose programs to run. This code
 * is part of libpicket, so it never prints or exits.
 */
#ifndef COMMON_GIT_INDEX_H
#define COMMON_GIT_INDEX_H

#include "common/util.h"

enum git_result {
	GIT_NOT_FOUND,
	GIT_FOUND,
	GIT_UNREADABLE, /* an index is malformed, or cannot be read */
};

/* Receives a tracked regular file's path. Returns true to end the search. */
typedef bool git_match_fn(const char *path, void *arg);

/* Searches the bytes of an index, whose work tree is at `top`. */
enum git_result git_index_search(const void *, size_t, const char *top,
    git_match_fn *, void *arg);
/* Searches each repository whose work tree is at a real path, or above it. */
enum git_result git_search(const char *real, git_match_fn *, void *arg);

#endif
