/*
 * The folders that Landlock lets be read or written. A call in one of them is
 * left to the kernel, which is quicker than making it for the command.
 */
#include <stdio.h>
#include <stdlib.h>

#include "launch/supervisor/supervisor.h"

/* A rank is a place in `folders`, plus 1. A forgotten folder's name is "". */
static struct index *trees[LIST_WRITE + 1];
static char **folders;
static size_t count;

void
held_note(enum fence_list list, const char *real)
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

static bool
holds(enum fence_list list, const char *real)
{
	uint32_t rank;

	if (!(supervisor.decides & 1 << list))
		return verdict_effect(list, real) == EFFECT_ALLOW;
	rank = trees[list] == NULL ? 0 : index_find(trees[list], real).self;
	return rank != 0 && folders[rank - 1][0] != '\0';
}

bool
held_for(unsigned lists, const char *real)
{
	return (!(lists & DUTY_READ) || holds(LIST_READ, real)) &&
	    (!(lists & DUTY_WRITE) || holds(LIST_WRITE, real));
}

void
held_forget(const char *real)
{
	for (size_t i = 0; i < count; i++) {
		if (real_within(folders[i], real))
			folders[i][0] = '\0';
	}
}
