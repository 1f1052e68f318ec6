/*
 * Works out the allowlist lines that would let an attempt pass in block mode.
 */
#ifndef AUDITD_SUGGEST_H
#define AUDITD_SUGGEST_H

#include <jansson.h>

#include "auditd/evidence.h"

/*
 * Adds the lines to a JSON object. Each key is a line in Picket's syntax, and
 * its value is the same line in Fence's.
 */
void suggest_lines(json_t *lines, const struct attempt *);

#endif
