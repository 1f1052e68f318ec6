/*
 * Remembers the cgroups at the level of systemd's units, such as
 * system.slice/motd-news.service. The kernel gives only the id of a packet's
 * cgroup, which a short-lived service takes with it when it ends.
 */
#ifndef AUDITD_PROBE_CGROUPS_H
#define AUDITD_PROBE_CGROUPS_H

#include "proto/probe.h"

/* The most recent cgroups are kept. */
#define CGROUPS_MAX	1024
#define CGROUP_PATH_MAX (2 * SERVICE_NAME_MAX)

struct cgroup {
	uint32_t id;	  /* 0 if it was removed before we could look at it */
	uint64_t noticed; /* by now_ms() */
	char slice[SERVICE_NAME_MAX];
	char unit[SERVICE_NAME_MAX]; /* empty if the name is lost or too long */
	/* The rest is for services.c, and starts as zero. */
	bool started_by_machine;
	uint64_t timer_stamp;
	uint64_t trusted_until;
};

typedef void cgroup_fn(struct cgroup *);

/* Must be called before confine(). */
void cgroups_init(void);
/* Calls `on_new` for each cgroup that exists, and for each later one. */
void cgroups_start(cgroup_fn *on_new);
/* Returns the cgroup that was noticed `age` places before the last, or NULL. */
struct cgroup *cgroups_recent(size_t age);
struct cgroup *cgroups_find(uint32_t id);
/*
 * True if an id that cgroups_find() lacks must be that of a cgroup whose `id`
 * is 0, provided that it comes from the units' level.
 */
bool cgroups_was_missed(uint32_t id);
/* Writes the cgroup's path under the root, and returns that. */
const char *cgroup_path(const struct cgroup *, char path[CGROUP_PATH_MAX]);

#endif
