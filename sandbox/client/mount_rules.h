/* Turns the [filesystem] section of a .fence policy into mounts. */
#ifndef SANDBOX_CLIENT_MOUNT_RULES_H
#define SANDBOX_CLIENT_MOUNT_RULES_H

#include "common/policy/fence.h"
#include "sandbox/client/mounts.h"

/* Notes a problem for each rule that mounts cannot enforce. */
void mount_rules_apply(struct mounts *, struct fence *);

#endif
