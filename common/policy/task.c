#include <ctype.h>
#include <string.h>

#include "common/policy/task.h"

#define KIB (UINT64_C(1) << 10)
#define DAY (24 * 3600)

/* Each list ends with a NULL name. */
struct unit {
	const char *name;
	uint64_t factor;
};

static const struct unit sizes[] = { { "", 1 }, { "m", KIB << 10 },
	{ "mb", KIB << 10 }, { "mib", KIB << 10 }, { "g", KIB << 20 },
	{ "gb", KIB << 20 }, { "gib", KIB << 20 }, { "k", KIB }, { 0 } };
static const struct unit times[] = { { "", 1 }, { "s", 1 }, { "m", 60 },
	{ "min", 60 }, { "h", 3600 }, { "d", DAY }, { 0 } };
static const struct unit thousandths[] = { { "", 1000 }, { 0 } };
static const struct unit ones[] = { { "", 1 }, { 0 } };

/*
 * Parses a number with up to three decimals, and a unit. Returns zero if it is
 * malformed or out of range.
 */
static uint64_t
quantity(const char *text, const struct unit *unit, uint64_t min, uint64_t max)
{
	uint64_t digits = 0, scale = 1, value;

	for (; isdigit((unsigned char)*text) && digits <= max; text++)
		digits = 10 * digits + *text - '0';
	if (*text == '.') {
		for (text++; isdigit((unsigned char)*text) && scale < 1000;
		     text++) {
			digits = 10 * digits + *text - '0';
			scale *= 10;
		}
	}
	text += *text == ' ';
	while (unit->name != NULL && strcasecmp(text, unit->name) != 0)
		unit++;
	if (__builtin_mul_overflow(digits, unit->factor, &value))
		return 0;
	return value / scale >= min && value / scale <= max ? value / scale : 0;
}

const char *
task_set(struct task *task, const char *key, const char *text)
{
	struct resource_limits *b = &task->limits;

	if (strcasecmp(key, "memory") == 0)
		return (b->memory = quantity(text, sizes, 64 * KIB << 10,
			    4096 * KIB << 20)) ?
		    NULL :
		    "write a size such as 512M or 2G, from 64M to 4096G";
	if (strcasecmp(key, "cpus") == 0)
		return (b->millicpus = quantity(text, thousandths, 100,
			    1024000)) ?
		    NULL :
		    "write a number such as 0.5 or 2, from 0.1 to 1024";
	if (strcasecmp(key, "pids") == 0)
		return (b->pids = quantity(text, ones, 8, 65536)) ?
		    NULL :
		    "write a number from 8 to 65536";
	if (strcasecmp(key, "timeout") == 0)
		return (b->seconds = quantity(text, times, 1, 30 * DAY)) ?
		    NULL :
		    "write a time such as 90s, 30m or 2h, from 1s to 30d";
	if (strcasecmp(key, "keep") == 0)
		return (task->keep_seconds = quantity(text, times, 1,
			    3650 * DAY)) ?
		    NULL :
		    "write a time such as 12h or 30d, from 1s to 3650d";
	return "in [task], write memory, cpus, pids, timeout, secrets, events "
	       "or keep";
}

bool
task_overlaps(const struct task *a, const struct task *b)
{
	return (a->limits.memory && b->limits.memory) ||
	    (a->limits.millicpus && b->limits.millicpus) ||
	    (a->limits.pids && b->limits.pids) ||
	    (a->limits.seconds && b->limits.seconds) ||
	    (a->keep_seconds && b->keep_seconds);
}

size_t
variable_name_len(const char *text)
{
	size_t len = 0;

	while (text[len] == '_' || isalpha((unsigned char)text[len]) ||
	    (len > 0 && isdigit((unsigned char)text[len])))
		len++;
	return len;
}
