/*
 * A client sends no query for a name in /etc/hosts, so the plan carries that
 * file's addresses in place of DNS answers.
 */
#ifndef COMMON_POLICY_HOSTS_H
#define COMMON_POLICY_HOSTS_H

#include "common/policy/plan.h"

typedef bool hosts_fn(const struct hosts_entry *, void *arg);

/*
 * Calls the function with each name and address in the text of a hosts file,
 * and overwrites the text. Stops and returns false if the function does.
 */
bool hosts_each(char *text, hosts_fn *, void *arg);
/* Reads the file. It is ignored, with a warning, unless only root can write. */
void hosts_read(struct plan_hosts *);
/*
 * Adds the entries in the text of a hosts file, and overwrites the text.
 * Returns false if some did not fit.
 */
bool hosts_parse(struct plan_hosts *, char *text);
bool hosts_define(const struct plan_hosts *, const struct name *);

#endif
