/* Builds a sandbox's mount table. */
#ifndef SANDBOX_CLIENT_MOUNT_TABLE_H
#define SANDBOX_CLIENT_MOUNT_TABLE_H

#include "sandbox/client/sandbox.h"

/*
 * The table has the system's folders, the runner's tool cache and the
 * workspace, and follows the policy, which may be NULL. The paths in
 * `read_only` stay so if the workspace persists. Notes problems.
 */
struct mount_table *mount_table_build(const struct sandbox *, struct fence *,
    const struct strlist *read_only);

#endif
