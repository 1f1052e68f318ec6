/*
 * The [task] section of a .fence file: a sandbox's limits, secrets and events.
 */
#ifndef COMMON_POLICY_TASK_H
#define COMMON_POLICY_TASK_H

#include "common/policy/plan.h"

#define TASK_NAMES_MAX 64

/* Zero stands for a setting that is not given. */
struct task {
	struct resource_limits limits;
	uint32_t keep_seconds;
	struct task_names {
		size_t count;
		const char *names[TASK_NAMES_MAX];
	} secrets, events;
};

/*
 * Sets memory, cpus, pids, timeout or keep. Returns NULL, or what to write
 * instead.
 */
const char *task_set(struct task *, const char *key, const char *value);
/* Returns true if one of those settings is given in both tasks. */
bool task_overlaps(const struct task *, const struct task *);
/*
 * Returns the length of the environment variable's name that starts the text.
 */
size_t variable_name_len(const char *);

#endif
