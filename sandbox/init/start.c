#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <err.h>
#include <errno.h>
#include <grp.h>
#include <signal.h>
#include <unistd.h>

#include "sandbox/init/init.h"

enum {
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127,
};

static _Noreturn void
become(const struct exec_request *order, const int streams[3], bool terminal)
{
	/* All the machine's other groups show as 0; its kernel tells them
	 * apart. */
	gid_t groups[] = { order->head.gid, 0 };
	sigset_t none;

	for (int fd = 0; fd <= STDERR_FILENO; fd++) {
		if (dup2(streams[fd], fd) == -1)
			err(EXIT_PICKET, "dup2");
	}
	if (setsid() == -1 ||
	    (terminal && ioctl(STDIN_FILENO, TIOCSCTTY, 0) == -1))
		err(EXIT_PICKET, "cannot start a session");
	closefrom(STDERR_FILENO + 1);
	if (chdir(order->folder) == -1)
		err(EXIT_PICKET, "cannot enter the working folder");
	if (setgroups(groups[0] == 0 ? 1 : 2, groups) == -1 ||
	    setgid(order->head.gid) == -1 || setuid(order->head.uid) == -1)
		err(EXIT_PICKET, "cannot become uid %u", order->head.uid);
	umask(order->head.umask);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	environ = order->env;
	execvp(order->args[0], order->args);
	err(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "%s",
	    order->args[0]);
}

/* Returns only once the child leads its group, which can then be signalled. */
pid_t
command_start(const struct exec_request *order, const int streams[3],
    bool terminal)
{
	int begun[2];
	pid_t pid;
	char byte;

	if (pipe(begun) == -1 || (pid = fork()) == -1)
		err(EXIT_PICKET, "cannot start the command");
	if (pid == 0)
		become(order, streams, terminal);
	close(begun[1]);
	if (read(begun[0], &byte, 1) == -1)
		err(EXIT_PICKET, "read");
	close(begun[0]);
	return pid;
}

bool
command_reap(int watch, pid_t wanted, uint8_t *status)
{
	struct signalfd_siginfo info;
	bool ended = false;
	pid_t pid;
	int how;

	if (read(watch, &info, sizeof(info)) == -1)
		return false;
	while ((pid = waitpid(-1, &how, WNOHANG)) > 0) {
		if (pid != wanted)
			continue;
		*status = WIFEXITED(how) ? WEXITSTATUS(how) :
					   128 + WTERMSIG(how);
		ended = true;
	}
	return ended;
}

int
command_watch(void)
{
	sigset_t set;
	int fd;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	if ((fd = signalfd(-1, &set, 0)) == -1)
		err(EXIT_PICKET, "signalfd");
	sigaddset(&set, SIGPIPE);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return fd;
}
