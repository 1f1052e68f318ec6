#ifndef COMMON_RESOLV_H
#define COMMON_RESOLV_H

#include "common/policy/plan.h"

/*
 * Returns the text of the job's resolv.conf: the machine's search list and
 * options, with dnsd's stub address as the only server. The caller frees it.
 */
char *resolv_conf_text(const struct plan_dns *, const struct address *stub);
/*
 * True if /etc/resolv.conf is a symbolic link, on which only another link may
 * be mounted. readdir(3) still reports the type of the covered entry, and
 * rootlesskit, for one, then fails if readlink(2) does.
 */
bool resolv_conf_is_link(void);

#endif
