/* The allowlist lines that would let an attempt pass in block mode. */
#ifndef AUDITD_ADVICE_H
#define AUDITD_ADVICE_H

#include <jansson.h>

#include "auditd/evidence.h"

/* Adds them to an object, each as a key whose value is Fence's spelling. */
void advice_add(json_t *lines, const struct attempt *);

#endif
