/*
 * Parses just enough of sudoers(5) to exclude one account from every rule. The
 * last match in a rule's list of users decides, so appending ",!#UID" to the
 * list excludes the account without resolving any group or alias.
 */
#ifndef LOCKDOWN_SUDOERS_H
#define LOCKDOWN_SUDOERS_H

#include <sys/types.h>

#include "common/util.h"

struct sudoers_edit {
	uid_t uid;
	const char *user;
	/* Called for each include directive, whose path may be relative. */
	void (*include)(const char *path, bool is_folder, void *arg);
	void *arg;
};

/* Returns the text with the exclusions added. The caller frees it. */
char *sudoers_exclude(const char *text, const struct sudoers_edit *);

#endif
