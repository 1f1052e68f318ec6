/*
 * The command's streams and signals. gVisor gets pipes and never the caller's
 * own descriptors: it would write a file from its start, and leave a pipe or a
 * terminal non-blocking.
 */
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <errno.h>
#include <event2/event.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

#include "sandbox/client/mask.h"
#include "sandbox/client/sandbox.h"

#define STORED_MAX (64 << 20)

static struct outlet {
	struct event *event;
	int from, to;
	struct mask mask;
} outlets[3];
static size_t noutlets;
static FILE *stored;
static size_t nstored;
static struct termios cooked;
static pid_t feeder;
static int signals, output_error;

static void
make_pipe(int tuple[2])
{
	if (pipe2(tuple, O_CLOEXEC) == -1)
		fatal("pipe");
}

static void
store(struct outlet *outlet, const char *data, size_t size)
{
	if (nstored > STORED_MAX)
		return;
	if ((nstored += size) > STORED_MAX)
		fputs("\npicket: past the limit of 64 MiB; no more is kept\n",
		    stored);
	else
		mask_write(&outlet->mask, stored, data, size);
	fflush(stored);
}

/* If nobody reads our output, the command gets the broken pipe. */
static bool
pump(struct outlet *outlet)
{
	char data[65536];
	ssize_t n = read(outlet->from, data, sizeof(data));

	if (n == -1)
		return false;
	store(outlet, data, n);
	if (n > 0 && stream_write(outlet->to, data, n))
		return true;
	if (n > 0 && errno != EPIPE)
		output_error = errno;
	event_del(outlet->event);
	close(outlet->from);
	outlet->from = -1;
	return false;
}

static void
on_output(int fd, short what, void *outlet)
{
	pump(outlet);
}

static void
add_outlet(struct event_base *base, int from, int to)
{
	struct outlet *outlet = &outlets[noutlets++];

	outlet->from = from;
	outlet->to = to;
	outlet->event = event_new(base, from, EV_READ | EV_PERSIST, on_output,
	    outlet);
	if (fcntl(from, F_SETFL, O_NONBLOCK) == -1 || outlet->event == NULL ||
	    event_add(outlet->event, NULL) == -1)
		fatalx("cannot watch the sandbox's output");
}

void
relay_messages(struct event_base *base, int fd)
{
	add_outlet(base, fd, STDERR_FILENO);
}

static int
start_output(struct event_base *base, int to)
{
	int tuple[2];

	make_pipe(tuple);
	add_outlet(base, tuple[0], to);
	return tuple[1];
}

/* In the background, reading a terminal fails, and the input just ends. */
static int
start_input(void)
{
	int tuple[2];

	make_pipe(tuple);
	if ((feeder = fork()) == -1)
		fatal("fork");
	if (feeder == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
		signal(SIGTTIN, SIG_IGN);
		dup2(tuple[1], STDOUT_FILENO);
		closefrom(STDERR_FILENO);
		stream_copy(STDIN_FILENO, STDOUT_FILENO);
		_exit(0);
	}
	close(tuple[1]);
	return tuple[0];
}

/* In the handler itself, since we may be stuck on writing the output. */
static void
pass_on(int signo)
{
	struct winsize size = { 0 };
	int error = errno;

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	while (write(signals,
		   &(struct signal_message){ signo, size.ws_row, size.ws_col },
		   sizeof(struct signal_message)) == -1 &&
	    errno == EINTR)
		continue;
	errno = error;
}

static int
start_signals(void)
{
	static const int passed[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1,
		SIGUSR2, SIGWINCH };
	struct sigaction action = { .sa_handler = pass_on,
		.sa_flags = SA_RESTART };
	int tuple[2];

	make_pipe(tuple);
	fcntl(signals = tuple[1], F_SETFL, O_NONBLOCK);
	for (size_t i = 0; i < nitems(passed); i++)
		sigaction(passed[i], &action, NULL);
	signal(SIGPIPE, SIG_IGN);
	return tuple[0];
}

/* One pipe for both keeps their order. */
static bool
outputs_are_one(void)
{
	struct stat out, err;

	return fstat(STDOUT_FILENO, &out) == 0 &&
	    fstat(STDERR_FILENO, &err) == 0 && out.st_dev == err.st_dev &&
	    out.st_ino == err.st_ino;
}

static void
restore_terminal(void)
{
	tcsetattr(STDIN_FILENO, TCSADRAIN, &cooked);
}

static void
lend_terminal(struct exec_request *order)
{
	struct winsize size = { 0 };
	struct termios raw;

	if (!isatty(STDOUT_FILENO) || !order->head.has_one_output ||
	    tcgetpgrp(STDIN_FILENO) != getpgrp() ||
	    tcgetattr(STDIN_FILENO, &cooked) == -1 ||
	    atexit(restore_terminal) != 0)
		return;
	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	order->head.rows = size.ws_row != 0 ? size.ws_row : 24;
	order->head.columns = size.ws_col != 0 ? size.ws_col : 80;
	raw = cooked;
	cfmakeraw(&raw);
	/* Our own messages still need their carriage returns. */
	raw.c_oflag = cooked.c_oflag;
	tcsetattr(STDIN_FILENO, TCSADRAIN, &raw);
}

void
relay_start(struct event_base *base, int log, struct exec_request *order,
    int passed[INIT_FD_STATUS])
{
	if ((stored = fdopen(log, "a")) == NULL)
		fatal("fdopen");
	order->head.has_one_output = outputs_are_one();
	lend_terminal(order);
	passed[INIT_FD_STDIN] = start_input();
	passed[INIT_FD_STDOUT] = start_output(base, STDOUT_FILENO);
	passed[INIT_FD_STDERR] = order->head.has_one_output ?
	    dup(passed[INIT_FD_STDOUT]) :
	    start_output(base, STDERR_FILENO);
	passed[INIT_FD_SIGNALS] = start_signals();
}

bool
relay_finish(void)
{
	for (size_t i = 0; i < noutlets; i++) {
		while (pump(&outlets[i]))
			continue;
		store(&outlets[i], "", 0);
	}
	kill(feeder, SIGKILL);
	waitpid(feeder, NULL, 0);
	if (ferror(stored))
		log_warnx(
		    "warning: the task's record lacks some of its output");
	if ((errno = output_error) != 0)
		log_warn("cannot write the command's output");
	return output_error == 0;
}
