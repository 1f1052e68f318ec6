/*
 * The files and commands that the seccomp supervisor denied under a .fence
 * policy.
 */
#ifndef AUDITD_DENIALS_H
#define AUDITD_DENIALS_H

#include <jansson.h>

#include "proto/chan.h"

extern const struct chan_row from_supervisor[];

/* Counts the rows, but for reads of hidden files, which the policy expects. */
size_t denials_violations(void);
/* Returns the report's "denials". */
json_t *denials_describe(void);

#endif
