/* Choosing the account that the job runs as. */
#ifndef CLI_JOB_USER_H
#define CLI_JOB_USER_H

#include "common/uidswap.h"

/*
 * Looks up `user`, which is a name or a number. For NULL it takes the caller of
 * sudo, or else our own account. Returns false after noting a problem.
 */
bool job_user_find(struct account *, const char *user);
/* Returns false, and notes a problem, if no job may run as this account. */
bool job_user_check(const struct account *);

#endif
