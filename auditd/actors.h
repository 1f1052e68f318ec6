/* The processes behind each row of the report. */
#ifndef AUDITD_ACTORS_H
#define AUDITD_ACTORS_H

#include <jansson.h>

#include "auditd/evidence.h"

/* Call it after evidence_open(). */
void actors_open(void);
void actors_count(const struct attempt *, const struct actor *);
/* The list for that attempt's row. With nobody, all `total` are unknown. */
json_t *actors_describe(const struct attempt *, uint64_t total);

#endif
