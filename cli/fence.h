/* --policy FILE.fence, and what its [network] section does to the plan. */
#ifndef CLI_FENCE_H
#define CLI_FENCE_H

#include "cli/options.h"
#include "common/policy/fence.h"

/*
 * Reads a policy with that account's rights, or for NULL our own. Returns NULL
 * after noting its problems. The caller frees the text.
 */
struct fence *fence_read(const char *path, const struct account *,
    const char *home, struct input *text);
/* Cuts the plan's limits out of its finished rules. */
void fence_apply_overrides(struct options *);

#endif
