#include <stdio.h>
#include <stdlib.h>

#include "launch/supervisor/landlock_dirs.h"
#include "launch/supervisor/verdict.h"

/* A rank is an index into `folders`, plus 1. A removed entry's name is "". */
static struct index *trees[LIST_WRITE + 1];
static char **folders;
static size_t count;

void
landlock_dirs_add(enum fence_list list, const char *real)
{
	char *pattern;

	folders = xreallocarray(folders, count + 1, sizeof(*folders));
	if ((trees[list] == NULL && (trees[list] = index_new()) == NULL) ||
	    (folders[count++] = strdup(real)) == NULL ||
	    asprintf(&pattern, "%s/**", real[1] == '\0' ? "" : real) == -1 ||
	    index_add(trees[list], pattern, strlen(pattern) - 2, count) != 0)
		fatalx("out of memory");
	free(pattern);
}

/*
 * Checks one list. If we do not enforce its class, Landlock matches the policy.
 */
static bool
list_allows(enum fence_list list, const char *real)
{
	uint32_t rank;

	if (!(supervisor.enforces & 1 << list))
		return verdict_effect(list, real) == EFFECT_ALLOW;
	rank = trees[list] == NULL ? 0 : index_find(trees[list], real).self;
	return rank != 0 && folders[rank - 1][0] != '\0';
}

bool
landlock_dirs_allow(unsigned lists, const char *real)
{
	return (!(lists & CALLS_READ) || list_allows(LIST_READ, real)) &&
	    (!(lists & CALLS_WRITE) || list_allows(LIST_WRITE, real));
}

void
landlock_dirs_remove(const char *real)
{
	for (size_t i = 0; i < count; i++) {
		if (real_within(folders[i], real))
			folders[i][0] = '\0';
	}
}
