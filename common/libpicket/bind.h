/* Ties a policy to the file system as it is now. */
#ifndef COMMON_LIBPICKET_BIND_H
#define COMMON_LIBPICKET_BIND_H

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
/* Where commands are looked for. */
const char *fence_search_path(void);
/* The real folder of a file. */
bool fence_folder(const char *file, char folder[PATH_MAX]);

#endif
