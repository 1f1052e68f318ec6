/*
 * As much of sudoers(5) as it takes to leave one account out of every rule.
 * What a group, an alias or a rule means is left to sudo: the last match in a
 * list of users decides, so ",!#UID" at its end does it.
 */
#ifndef LOCKDOWN_SUDOERS_H
#define LOCKDOWN_SUDOERS_H

#include <sys/types.h>

#include "common/util.h"

struct sudoers_edit {
	uid_t uid;
	const char *user;
	/* Called for each include, with the path that it spells. */
	void (*include)(const char *path, bool is_folder, void *arg);
	void *arg;
};

/* Returns the text without that account's grants. The caller frees it. */
char *sudoers_exclude(const char *text, const struct sudoers_edit *);

#endif
