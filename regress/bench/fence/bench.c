/*
 * usage: bench-fence FILE.fence path|host|guarded|plain SUBJECT...
 *
 * Prints the nanoseconds that one check or one read takes, going round the
 * subjects. Every one of them must be allowed.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/path.h"
#include "common/log.h"
#include "picket.h"

#define BATCH	2000
#define BATCHES 50

static struct picket *policy;

static bool
check_path(const char *path)
{
	struct picket_request r = { PICKET_READ, .target = path };

	return picket_check(policy, &r, NULL) == PICKET_ALLOW;
}

static bool
check_host(const char *host)
{
	struct picket_request r = { PICKET_HOST, .target = host };

	return picket_check(policy, &r, NULL) == PICKET_ALLOW;
}

static bool
read_either(const char *path, bool guarded)
{
	char *data = NULL;
	size_t size;
	bool good = guarded ?
	    picket_read(policy, path, &data, &size, NULL) == 0 :
	    read_all(open(path, O_RDONLY), SSIZE_MAX, &data, &size);

	free(data);
	return good;
}

static bool
read_guarded(const char *path)
{
	return read_either(path, true);
}

static bool
read_plain(const char *path)
{
	return read_either(path, false);
}

static double
now_ns(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * 1e9 + ts.tv_nsec;
}

static int
compare(const void *a, const void *b)
{
	return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

static double
measure(bool (*once)(const char *), char **subjects)
{
	double times[BATCHES];
	char **next = subjects;

	for (int i = 0; i < BATCHES; i++) {
		double start = now_ns();

		for (int j = 0; j < BATCH; j++) {
			if (!once(*next))
				fatalx("%s was not allowed", *next);
			next = next[1] == NULL ? subjects : next + 1;
		}
		times[i] = (now_ns() - start) / BATCH;
	}
	qsort(times, BATCHES, sizeof(times[0]), compare);
	return times[BATCHES / 2];
}

int
main(int argc, char **argv)
{
	static const struct {
		const char *name;
		bool (*once)(const char *);
	} kinds[] = { { "path", check_path }, { "host", check_host },
		{ "guarded", read_guarded }, { "plain", read_plain } };
	struct picket_error error;

	for (size_t i = 0; argc > 3 && i < nitems(kinds); i++) {
		if (strcmp(argv[2], kinds[i].name) != 0)
			continue;
		if ((policy = picket_load(argv[1], &error)) == NULL)
			fatalx("%s", error.message);
		printf("%.1f\n", measure(kinds[i].once, &argv[3]));
		return 0;
	}
	fatalx(
	    "usage: bench-fence FILE.fence path|host|guarded|plain SUBJECT...");
}
