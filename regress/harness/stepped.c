/* This preloaded library moves the wall clock by the seconds in $WORK/step. */
#include <sys/mman.h>

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static int (*real)(clockid_t, struct timespec *);
static const char *seconds;

/* Open the file now, since a confined role cannot open anything. */
__attribute__((constructor)) static void
start(void)
{
	int fd = open("/tmp/work/step", O_RDONLY);

	real = dlsym(RTLD_NEXT, "clock_gettime");
	seconds = mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0);
	close(fd);
}

int
clock_gettime(clockid_t clock, struct timespec *time)
{
	int status = real(clock, time);

	if (clock == CLOCK_REALTIME)
		time->tv_sec += strtol(seconds, NULL, 10);
	return status;
}
