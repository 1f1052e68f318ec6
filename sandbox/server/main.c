/*
 * picket-sandboxd starts sandboxes for a user who cannot become root. On a
 * guarded machine it listens until the monitor exits, and forks for each
 * caller. Given an argument, it serves only the picket command that started it.
 */
#include <sys/socket.h>
#include <sys/wait.h>

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "proto/msg.h"
#include "sandbox/server/server.h"

#define SESSIONS_MAX 64

/* picket-lockdown passes these in place of a channel and a chroot directory. */
enum {
	FD_LISTENER = FD_PARENT,
	FD_MONITOR = FD_JAIL, /* a pidfd */
};

/* The handler exists only so that SIGCHLD interrupts ppoll(2). */
static void
on_child(int signo)
{
}

static _Noreturn void
serve_forever(const struct plan *job)
{
	struct pollfd fds[] = { { FD_MONITOR, POLLIN, 0 },
		{ FD_LISTENER, POLLIN, 0 } };
	sigset_t child, none;
	unsigned sessions = 0;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child, &none);
	signal(SIGCHLD, on_child);
	for (;;) {
		int peer;
		pid_t pid;

		while (waitpid(-1, NULL, WNOHANG) > 0)
			sessions--;
		/* At the limit, new callers wait in the socket's backlog. */
		if (ppoll(fds, sessions < SESSIONS_MAX ? 2 : 1, NULL, &none) <=
		    0)
			continue;
		if (fds[0].revents != 0)
			exit(0);
		if ((peer = accept4(FD_LISTENER, NULL, NULL, SOCK_CLOEXEC)) ==
		    -1)
			continue;
		if ((pid = fork()) == 0) {
			close(FD_LISTENER);
			session_serve(peer, job);
		}
		sessions += pid != -1;
		close(peer);
	}
}

int
main(int argc, char **argv)
{
	log_init(NULL, EXIT_PICKET);
	if (argc > 1)
		session_serve(FD_PARENT, NULL);
	serve_forever(plan_map(FD_PLAN));
}
