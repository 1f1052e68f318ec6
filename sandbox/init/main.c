/*
 * picket-init is the first process inside gVisor, and under another name the
 * sandbox's sudo. It is static, since the root may be any image. Nothing
 * outside trusts it.
 */
#include <sys/ioctl.h>

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sandbox/init/init.h"

static int terminal = -1;
static pid_t command;

static void
resize(uint16_t rows, uint16_t columns)
{
	ioctl(terminal, TIOCSWINSZ, &(struct winsize){ rows, columns, 0, 0 });
}

/* The caller's terminal stays outside; the command gets one of gVisor's. */
static int
open_terminal(const struct exec_request *order)
{
	int far;

	if ((terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK)) == -1 ||
	    unlockpt(terminal) == -1 ||
	    (far = open(ptsname(terminal), O_RDWR | O_NOCTTY)) == -1 ||
	    fchown(far, order->head.uid, order->head.gid) == -1)
		err(EXIT_PICKET, "cannot open a terminal");
	resize(order->head.rows, order->head.columns);
	if (fork() == 0) {
		stream_copy(FD(STDIN), terminal);
		_exit(0);
	}
	return far;
}

static bool
show_terminal(void)
{
	char data[4096];
	ssize_t n = read(terminal, data, sizeof(data));

	return n > 0 && stream_write(FD(STDOUT), data, n);
}

static void
start(const struct exec_request *order)
{
	int streams[] = { FD(STDIN), FD(STDOUT), FD(STDERR) };

	if (order->head.rows != 0)
		streams[0] = streams[1] = streams[2] = open_terminal(order);
	command = command_start(order, streams, terminal != -1);
	close(FD(STDIN));
}

static bool
pass_signal(void)
{
	struct signal_message note;

	if (read(FD(SIGNALS), &note, sizeof(note)) != sizeof(note))
		return false;
	if (note.signo == SIGWINCH && terminal != -1)
		resize(note.rows, note.columns);
	kill(-command, note.signo);
	return true;
}

static _Noreturn void
finish(uint8_t status)
{
	kill(-1, SIGKILL);
	while (terminal != -1 && show_terminal())
		continue;
	exit(status);
}

static _Noreturn void
supervise(int children, int listener)
{
	struct pollfd fds[] = { { children, POLLIN, 0 },
		{ listener, POLLIN, 0 }, { FD(SIGNALS), POLLIN, 0 },
		{ terminal, POLLIN, 0 } };
	uint8_t status;

	for (;;) {
		if (poll(fds, nitems(fds), -1) == -1)
			continue;
		if (fds[0].revents != 0 &&
		    command_reap(children, command, &status))
			finish(status);
		if (fds[1].revents != 0)
			grant_serve(listener);
		if (fds[2].revents != 0 && !pass_signal())
			fds[2].fd = -1;
		if (fds[3].revents != 0)
			show_terminal();
	}
}

int
main(int argc, char **argv)
{
	struct exec_request order;
	int children, listener;
	pid_t pid;

	if (getpid() != 1)
		return sudo_main(argc, argv);
	program_invocation_short_name = (char *)"picket";
	if (!exec_request_load(&order, FD(REQUEST)))
		errx(EXIT_PICKET, "the sandbox was given no command");
	output_divert(&order);
	if ((pid = ids_fork(order.head.uid, order.head.gid)) != 0)
		output_serve(pid);
	output_leave();
	furnish(&order);
	listener = grant_listen();
	children = command_watch();
	start(&order);
	supervise(children, listener);
}
