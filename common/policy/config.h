/*
 * Reads the file of --config: a whole policy in the JSON format of Fence,
 * OpenAI's guard for CI runners. See docs/schemas/config.schema.json.
 */
#ifndef COMMON_POLICY_CONFIG_H
#define COMMON_POLICY_CONFIG_H

#include "common/policy/compiler.h"

/* The job's user under "picket run --config", unless --user names another. */
#define CONFIG_USER "runner"

/* Adds the file's rules to the plan, and applies its settings. */
void load_config(struct compiler *, const char *path);

#endif
