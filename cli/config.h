/* --config: a whole policy in Fence's JSON. */
#ifndef CLI_CONFIG_H
#define CLI_CONFIG_H

#include "cli/options.h"

/* The job's user under `run --config`, unless --user names another. */
#define CONFIG_USER "runner"

source_loader load_config;

#endif
