/* The job's user, and opening files with no more rights than it has. */
#ifndef CLI_ACCOUNT_H
#define CLI_ACCOUNT_H

#include "common/rights.h"

/*
 * `user` is a name or a number; for NULL it is sudo's caller, else our own.
 * Returns false after noting a problem.
 */
bool account_find(struct account *, const char *user);
/* Notes a problem if no job may run as this account. */
bool account_check(const struct account *);
/* For good. */
void account_become(const struct account *);

/* open(2) as that account, or for NULL as ourselves. Adds O_CLOEXEC. */
int account_open(const struct account *, const char *path, int flags,
    mode_t mode);

#endif
