/*
 * The folders that Landlock lets be read. An open in one of them is left to
 * the kernel, which is quicker than handing a descriptor over.
 */
#include <stdio.h>
#include <stdlib.h>

#include "monitor/launch/warden/warden.h"

/* A rank is a place in `folders`, plus 1. A forgotten folder's name is "". */
static struct index *trees;
static char **folders;
static size_t count;

void
held_note(const char *real)
{
	char *pattern;

	folders = xreallocarray(folders, count + 1, sizeof(*folders));
	if ((trees == NULL && (trees = index_new()) == NULL) ||
	    (folders[count++] = strdup(real)) == NULL ||
	    asprintf(&pattern, "%s/**", real[1] == '\0' ? "" : real) == -1 ||
	    index_add(trees, pattern, strlen(pattern) - 2, count) != 0)
		fatalx("out of memory");
	free(pattern);
}

bool
held_has(const char *real)
{
	uint32_t rank = count == 0 ? 0 : index_find(trees, real).self;

	return rank != 0 && folders[rank - 1][0] != '\0';
}

void
held_forget(const char *real)
{
	for (size_t i = 0; i < count; i++) {
		if (real_within(folders[i], real))
			folders[i][0] = '\0';
	}
}
