/* Files and commands that a .fence policy denied, as the warden tells. */
#ifndef AUDITD_DENIALS_H
#define AUDITD_DENIALS_H

#include <jansson.h>

#include "proto/chan.h"

extern const struct chan_row from_warden[];

json_t *describe_denials(void);

#endif
