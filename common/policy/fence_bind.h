/* Binds a policy to the file system: resolves its links and command names. */
#ifndef COMMON_POLICY_FENCE_BIND_H
#define COMMON_POLICY_FENCE_BIND_H

#include "common/path.h"
#include "common/policy/fence.h"

#define SYSTEM_PATH \
	"/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

/*
 * Adds a derived rule with the real path behind each symbolic link, command
 * name and /dev/tty in the policy, because requests are decided by real paths.
 * Returns 0 or an errno.
 */
int fence_bind(struct fence *);
/*
 * Gives the part of a rule's path that comes before its first wildcard segment.
 */
void fence_root(const struct fence_rule *, char root[PATH_MAX]);
/*
 * Calls real_path() on a request's path, which may be relative to the policy.
 */
int fence_resolve(const struct fence *, const char *path, enum last_link,
    char real[PATH_MAX]);
/* Returns a bit for each list that must allow an open(2) with these flags. */
unsigned fence_open_lists(int flags);
/* Returns $PATH, or SYSTEM_PATH if that is unset or we are set-user-ID. */
const char *fence_search_path(void);
/* Gives the folder of a file's real path. Returns false with errno set. */
bool fence_folder(const char *file, char folder[PATH_MAX]);

#endif
