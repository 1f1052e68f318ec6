#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/report/migrate.h"

/*
 * Picket 0.1.0 gives an actor's kind only in its label, which is "unknown",
 * "ambiguous" or "KIND: NAME (PID N)". Any other label yields nothing.
 */
static void
migrate_actor(json_t *actor)
{
	const char *label = json_string_value(json_object_get(actor, "label"));
	char kind[16], name[256], pid[16];
	json_t *members = NULL;
	int end = -1;

	if (label == NULL || json_object_get(actor, "kind") != NULL)
		return;
	if (strcmp(label, "unknown") == 0 || strcmp(label, "ambiguous") == 0)
		members = json_pack("{ss}", "kind", label);
	else if (sscanf(label, "%15[a-z]: %255s (PID %15[0-9])%n", kind, name,
		     pid, &end) == 3 &&
	    end == (int)strlen(label))
		members = json_pack("{ss ss sI}", "kind", kind, "name", name,
		    "pid", (json_int_t)strtoll(pid, NULL, 10));
	if (members != NULL)
		json_object_update_missing_new(actor, members);
}

void
report_migrate(json_t *report)
{
	json_t *row, *actor;
	size_t i, j;

	json_array_foreach(json_object_get(report, "network"), i, row) {
		json_array_foreach(json_object_get(row, "actors"), j, actor)
			migrate_actor(actor);
	}
}
