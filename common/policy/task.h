/* What a sandbox may use, and the [task] section that makes a policy a tier. */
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
/* Do both have one of those settings? */
bool task_overlaps(const struct task *, const struct task *);
/* The length of the variable's name that the text starts with. */
size_t variable_name_len(const char *);

#endif
