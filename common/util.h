/* Allocation, clocks and rate limits, for every program. */
#ifndef COMMON_UTIL_H
#define COMMON_UTIL_H

#include <sys/param.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define nitems(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, first_at) \
	__attribute__((format(printf, format_at, first_at)))

/* Out of memory is fatal. */
void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *, size_t count, size_t size);

/* Milliseconds on the monotonic clock, which all roles share. */
uint64_t now_ms(void);
/* Milliseconds since 1970, for display only: this clock can be stepped. */
uint64_t wall_ms(void);
struct timeval ms_to_timeval(uint64_t ms);
uint64_t timespec_to_ms(struct timespec);

/* A token bucket. Zeroed, it starts full. */
struct rate {
	uint64_t paid_until_us;
};

/* Takes a token. Returns false if the bucket is empty. */
bool rate_allows(struct rate *, unsigned per_second, unsigned burst);

#endif
