/* The job's user, and opening files with no more rights than it has. */
#ifndef CLI_ACCOUNT_H
#define CLI_ACCOUNT_H

#include "common/uidswap.h"

/*
 * `user` is a name or a number; for NULL it is sudo's caller, else our own.
 * Returns false after noting a problem.
 */
bool account_find(struct account *, const char *user);
/* Notes a problem if no job may run as this account. */
bool account_check(const struct account *);
/* Did it start us? Only then is our HOME its own. */
bool account_is_caller(const struct account *);
/* For good. */
void account_become(const struct account *);
/* The same, but what it opens as "ourselves" may still be any file to read. */
void account_become_reader(const struct account *);

/* open(2) as that account, or for NULL as ourselves. Adds O_CLOEXEC. */
int account_open(const struct account *, const char *path, int flags);
/* The same for a path on the command line, which may name a descriptor. */
int account_open_named(const struct account *, const char *path, int flags);
/* The one that a path such as /dev/stdout names, or -1. */
int named_descriptor(const char *path);

#endif
