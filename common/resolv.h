#ifndef COMMON_RESOLV_H
#define COMMON_RESOLV_H

#include "common/policy/plan.h"

/* Writes the job's resolv.conf: the machine's own, with dnsd as its server. */
bool resolv_conf_write(int fd, const struct plan_dns *,
    const struct address *front);

#endif
