/* Ties a policy to the file system as it is now. */
#ifndef COMMON_POLICY_FENCE_BIND_H
#define COMMON_POLICY_FENCE_BIND_H

#include "common/path.h"
#include "common/policy/fence.h"

#define SYSTEM_PATH \
	"/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

/*
 * Requests are judged by real paths, so this adds the rules that links, the
 * names of commands and the terminal imply. Returns 0 or an errno.
 */
int fence_bind(struct fence *);
/* The part of a path rule before its wildcards. */
void fence_root(const struct fence_rule *, char root[PATH_MAX]);
/* real_path() for a path as a request gives it. */
int fence_resolve(const struct fence *, const char *path, enum last_link,
    char real[PATH_MAX]);
/* A bit for each list that an open(2) with these flags must pass. */
unsigned fence_open_lists(int flags);
/* Where commands are looked for. */
const char *fence_search_path(void);
/* The real folder of a file. */
bool fence_folder(const char *file, char folder[PATH_MAX]);

#endif
