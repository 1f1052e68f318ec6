#include <arpa/nameser.h>

#include "common/policy/hosts.h"
#include "common/role.h"
#include "dnsd/lookup.h"
#include "dnsd/needed.h"
#include "dnsd/querylog.h"

#define TRIES	 3
#define PAUSE_MS 250
#define POLL_MS	 1
/* Half of the time that the monitor allows a role to become ready. */
#define TIMEOUT_MS 5000

static struct event *timer;
static uint64_t deadline;
static unsigned tries;

static bool
is_needed(size_t rule)
{
	return (self.plan->rules[rule].flags & RULE_NEEDED) &&
	    !hosts_define(&self.plan->hosts, &self.plan->rules[rule].name);
}

/*
 * Returns the state of the host that has come least far. `ask` begins a look-up
 * of those without an answer, and `report` reports those that were not found.
 */
static enum progress
least_progress(bool ask, bool report)
{
	enum progress least = PROGRESS_FOUND;

	for (size_t i = 0; i < self.plan->nrules; i++) {
		struct question q = { .type = ns_t_a };
		enum progress progress;

		if (!is_needed(i))
			continue;
		q.name = self.plan->rules[i].name;
		progress = lookup_progress(&q, ask);
		least = MIN(least, progress);
		if (report && progress != PROGRESS_FOUND)
			querylog_unresolved(&q.name);
	}
	return least;
}

/* Polls the look-ups, and repeats failed ones after a pause. */
static void
on_timer(int fd, short what, void *arg)
{
	static bool paused = true;
	enum progress progress = least_progress(paused, false);

	tries += paused;
	paused = progress == PROGRESS_FAILED && tries < TRIES;
	if ((paused || progress == PROGRESS_ASKED) && now_ms() < deadline) {
		role_timer_set(timer, paused ? PAUSE_MS : POLL_MS);
		return;
	}
	least_progress(false, true);
	role_ready();
}

bool
needed_any(void)
{
	for (size_t i = 0; i < self.plan->nrules; i++) {
		if (is_needed(i))
			return true;
	}
	return false;
}

void
needed_resolve(void)
{
	if (timer != NULL || !needed_any())
		return;
	timer = role_timer(on_timer, NULL);
	deadline = now_ms() + TIMEOUT_MS;
	on_timer(-1, 0, NULL);
}
