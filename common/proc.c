#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/proc.h"

/* The kernel escapes a newline in the name, and ends each line with one. */
bool
status_read(pid_t pid, struct status *s)
{
	bool is_zombie = false, lives = false;
	char line[256], *rest;
	FILE *file;

	snprintf(line, sizeof(line), "/proc/%d/status", pid);
	if ((file = fopen(line, "re")) == NULL)
		return false;
	while (!lives && (rest = fgets(line, sizeof(line), file)) != NULL) {
		const char *key = strsep(&rest, "\t");

		if (rest == NULL)
			continue;
		if (strcmp(key, "Name:") == 0)
			snprintf(s->name, sizeof(s->name), "%s",
			    strsep(&rest, "\n"));
		else if (strcmp(key, "State:") == 0)
			is_zombie = *rest == 'Z';
		else if (strcmp(key, "PPid:") == 0)
			s->parent = strtol(rest, NULL, 10);
		else if (strcmp(key, "Threads:") == 0)
			lives = !is_zombie || strcmp(rest, "1\n") != 0;
		for (int i = 0; i < 3 && strcmp(key, "Uid:") == 0; i++)
			s->uids[i] = strtoul(rest, &rest, 10);
	}
	fclose(file);
	errno = ESRCH;
	return lives;
}
