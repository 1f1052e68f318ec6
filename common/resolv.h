#ifndef COMMON_RESOLV_H
#define COMMON_RESOLV_H

#include "common/policy/plan.h"

/* The machine's resolv.conf, with dnsd as its server. The caller frees it. */
char *resolv_conf_text(const struct plan_dns *, const struct address *stub);

#endif
