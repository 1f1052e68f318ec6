/* Reads the .fence file of --policy into the plan. */
#ifndef COMMON_POLICY_LOAD_FENCE_H
#define COMMON_POLICY_LOAD_FENCE_H

#include "common/policy/compiler.h"
#include "common/policy/fence.h"
#include "common/policy/input.h"

/*
 * Reads and parses a policy with the account's rights, or with our own if that
 * is NULL. Returns NULL after noting its problems. The caller frees the text.
 */
struct fence *fence_read(const char *path, const struct account *,
    const char *home, struct input *text);
/* Notes a problem if the bound policy hides a file that git tracks. */
void fence_review(const struct fence *, const char *path);
/* Prints and counts the bound policy's rules that do less than they seem to. */
size_t fence_warn(const struct fence *, const char *path);
/* Adds the file's rules and overrides to the plan, and sets `fence`. */
void load_fence(struct compiler *, const char *path);

#endif
