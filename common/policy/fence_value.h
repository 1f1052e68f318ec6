/* Turns the paths, commands and hosts of a .fence file into rules. */
#ifndef COMMON_POLICY_FENCE_VALUE_H
#define COMMON_POLICY_FENCE_VALUE_H

#include "common/policy/fence_reader.h"

/* Each adds the rules that one item stands for, or reports its mistake. */
void fence_read_path(struct reader *, const struct item *);
void fence_read_command(struct reader *, const struct item *);
void fence_read_host(struct reader *, const struct item *);

#endif
