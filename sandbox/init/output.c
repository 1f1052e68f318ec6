/*
 * gVisor raises SIGPIPE only for its own pipes. So the command writes to such,
 * and process 1, which outlives all others, copies from them to the caller's.
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "sandbox/init/init.h"

/* We wake less often, and so does a fast writer. */
#define PIPE_SIZE (1 << 20)

enum {
	OUT,
	ERR,
	CHILDREN,
};

static struct pollfd watched[] = { [0 ... CHILDREN] = { -1, POLLIN, 0 } };
static int callers[CHILDREN];

static void
divert(int outlet, int fd)
{
	int tuple[2];

	if (pipe(tuple) == -1 || (callers[outlet] = dup(fd)) == -1 ||
	    dup2(tuple[1], fd) == -1)
		err(EXIT_PICKET, "cannot make a pipe");
	fcntl(tuple[1], F_SETPIPE_SZ, PIPE_SIZE);
	close(tuple[1]);
	watched[outlet].fd = tuple[0];
}

void
output_divert(const struct exec_request *order)
{
	watched[CHILDREN].fd = command_watch();
	divert(OUT, FD(STDOUT));
	if (order->head.has_one_output)
		dup2(FD(STDOUT), FD(STDERR));
	else
		divert(ERR, FD(STDERR));
}

void
output_leave(void)
{
	for (size_t i = 0; i < nitems(watched); i++)
		close(watched[i].fd);
}

static void
copy(int outlet)
{
	static char data[PIPE_SIZE];
	ssize_t n = read(watched[outlet].fd, data, sizeof(data));

	if (n > 0 && stream_write(callers[outlet], data, n))
		return;
	close(watched[outlet].fd);
	watched[outlet].fd = -1;
}

void
output_serve(pid_t pid)
{
	uint8_t status = EXIT_PICKET;

	close_range(FD(STDIN), FD(SIGNALS), 0);
	while (pid != 0 || watched[OUT].fd != -1 || watched[ERR].fd != -1) {
		if (poll(watched, nitems(watched), -1) == -1)
			continue;
		for (int outlet = OUT; outlet <= ERR; outlet++) {
			if (watched[outlet].revents != 0)
				copy(outlet);
		}
		if (watched[CHILDREN].revents != 0 &&
		    command_reap(watched[CHILDREN].fd, pid, &status)) {
			kill(-1, SIGKILL);
			pid = 0;
		}
	}
	stream_write(FD(STATUS), &status, 1);
	exit(status);
}
