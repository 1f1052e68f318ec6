#include <stdlib.h>

#include "common/log.h"
#include "common/util.h"

void *
xcalloc(size_t count, size_t size)
{
	void *p = calloc(MAX(count, 1), size);

	if (p == NULL)
		fatal("calloc");
	return p;
}

void *
xreallocarray(void *old, size_t count, size_t size)
{
	void *p = reallocarray(old, MAX(count, 1), size);

	if (p == NULL)
		fatal("reallocarray");
	return p;
}

uint64_t
timespec_to_ms(struct timespec ts)
{
	return (uint64_t)ts.tv_sec * 1000 + ts.tv_nsec / 1000000;
}

static uint64_t
clock_ms(clockid_t clock)
{
	struct timespec ts;

	if (clock_gettime(clock, &ts) == -1)
		fatal("clock_gettime");
	return timespec_to_ms(ts);
}

uint64_t
now_ms(void)
{
	return clock_ms(CLOCK_MONOTONIC);
}

uint64_t
wall_ms(void)
{
	return clock_ms(CLOCK_REALTIME);
}

struct timeval
ms_to_timeval(uint64_t ms)
{
	return (struct timeval){ ms / 1000, ms % 1000 * 1000 };
}

bool
rate_allows(struct rate *rate, unsigned per_second, unsigned burst)
{
	uint64_t now = now_ms() * 1000, cost = 1000000 / per_second;
	uint64_t until = MAX(rate->paid_until_us, now) + cost;

	if (until > now + cost * burst)
		return false;
	rate->paid_until_us = until;
	return true;
}
