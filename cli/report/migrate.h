/* Brings a report that an earlier release wrote up to the present format. */
#ifndef CLI_REPORT_MIGRATE_H
#define CLI_REPORT_MIGRATE_H

#include <jansson.h>

/* Adds the members that the report lacks. It changes none that it has. */
void report_migrate(json_t *);

#endif
