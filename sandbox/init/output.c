/*
 * gVisor raises SIGPIPE only for pipes that were made inside it. So the command
 * writes to such pipes, and process 1, which outlives all others, copies from
 * them to the caller's descriptors.
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "sandbox/init/init.h"

/* A large pipe lets a fast writer, and the copy, sleep and wake less often. */
#define PIPE_SIZE (1 << 20)

enum {
	OUT,
	ERR,
	CHILDREN,
};

static struct pollfd watched[] = { [0 ... CHILDREN] = { -1, POLLIN, 0 } };
static int outer_fds[CHILDREN];

static void
redirect(int stream, int fd)
{
	int pipefd[2];

	if (pipe(pipefd) == -1 || (outer_fds[stream] = dup(fd)) == -1 ||
	    dup2(pipefd[1], fd) == -1)
		err(EXIT_PICKET, "cannot make a pipe");
	fcntl(pipefd[1], F_SETPIPE_SZ, PIPE_SIZE);
	close(pipefd[1]);
	watched[stream].fd = pipefd[0];
}

void
output_redirect(const struct exec_request *request)
{
	watched[CHILDREN].fd = command_watch();
	redirect(OUT, FD(STDOUT));
	if (request->head.has_one_output)
		dup2(FD(STDOUT), FD(STDERR));
	else
		redirect(ERR, FD(STDERR));
}

void
output_close_readers(void)
{
	for (size_t i = 0; i < nitems(watched); i++)
		close(watched[i].fd);
}

static void
copy(int stream)
{
	static char data[PIPE_SIZE];
	ssize_t n = read(watched[stream].fd, data, sizeof(data));

	if (n > 0 && stream_write(outer_fds[stream], data, n))
		return;
	close(watched[stream].fd);
	watched[stream].fd = -1;
}

void
output_relay(pid_t pid)
{
	uint8_t status = EXIT_PICKET;

	close_range(FD(STDIN), FD(EVENTS), 0);
	while (pid != 0 || watched[OUT].fd != -1 || watched[ERR].fd != -1) {
		if (poll(watched, nitems(watched), -1) == -1)
			continue;
		for (int stream = OUT; stream <= ERR; stream++) {
			if (watched[stream].revents != 0)
				copy(stream);
		}
		if (watched[CHILDREN].revents != 0 &&
		    command_reap(watched[CHILDREN].fd, pid, &status, NULL)) {
			kill(-1, SIGKILL);
			pid = 0;
		}
	}
	stream_write(FD(STATUS), &status, 1);
	exit(status);
}
