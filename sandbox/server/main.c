/*
 * picket-sandboxd starts sandboxes for a user who has no root. On a guarded
 * machine it listens until the monitor is gone, and forks for each caller. With
 * an argument it serves only the picket that started it.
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

/* What picket-lockdown gives us in place of a channel and a jail. */
enum {
	FD_LISTENER = FD_PARENT,
	FD_MONITOR = FD_JAIL, /* a pidfd */
};

static void
on_child(int signo)
{
}

static _Noreturn void
listen_for(const struct plan *job)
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
		/* Past the limit, callers wait their turn. */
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
	listen_for(plan_map(FD_PLAN));
}
