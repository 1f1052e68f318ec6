#include <bsd/stdlib.h>
#include <err.h>

#include "regress/bench/load/load.h"

#define PATIENCE_SECONDS 10

double
now_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

static int
compare_figures(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

double
median(double *figures, size_t count)
{
	qsort(figures, count, sizeof(*figures), compare_figures);
	return (figures[(count - 1) / 2] + figures[count / 2]) / 2;
}

unsigned
number(const char *text, unsigned max)
{
	const char *why;
	unsigned value = strtonum(text, 1, max, &why);

	if (why != NULL)
		errx(2, "%s: %s", text, why);
	return value;
}

/* `attach` is connect or bind. No call on the socket waits for ever. */
int
open_socket(int type, const char *text, uint16_t port,
    int (*attach)(int, const struct sockaddr *, socklen_t))
{
	struct timeval limit = { .tv_sec = PATIENCE_SECONDS };
	struct address address;
	union sockaddress to;
	socklen_t len;
	int fd;

	if (!address_from_text(&address, text))
		errx(1, "%s: not an address", text);
	len = address_to_socket(&address, port, &to);
	if ((fd = socket(address.family, type, 0)) == -1 ||
	    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit)) ||
	    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit)) ||
	    attach(fd, &to.sa, len) == -1)
		err(1, "%s port %u", text, port);
	return fd;
}
