#include <sched.h>

#include "dnsd/resolver/roam.h"
#include "common/role.h"

/* One burst brings the next, and each move costs as much as a question. */
#define AWAY_MS 20

static cpu_set_t all, home;
static struct event *calm;
static bool away;

static void
go_home(int fd, short what, void *arg)
{
	sched_setaffinity(0, sizeof(home), &home);
	away = false;
}

void
roam_init(void)
{
	sched_getaffinity(0, sizeof(all), &all);
	calm = role_timer(go_home, NULL);
}

void
roam(void)
{
	cpu_set_t others;

	if (!away) {
		sched_getaffinity(0, sizeof(home), &home);
		CPU_XOR(&others, &all, &home);
		/* This fails if there are none. */
		away = sched_setaffinity(0, sizeof(others), &others) == 0;
	}
	if (away)
		role_timer_set(calm, AWAY_MS);
}
