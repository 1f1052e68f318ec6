/* Starts and reaps a command, for picket-init and for the sudo server. */
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <paths.h>
#include <signal.h>
#include <unistd.h>

#include "sandbox/init/init.h"

enum {
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127,
};

/*
 * Debian's runsc has a /dev/tty that cannot be opened. There it becomes a link
 * to the command's terminal.
 */
static void
provide_dev_tty(void)
{
	const char *name = ttyname(STDIN_FILENO);

	if (open(_PATH_TTY, O_RDWR | O_CLOEXEC) == -1 && name != NULL &&
	    unlink(_PATH_TTY) == 0 && symlink(name, _PATH_TTY) == -1)
		warn(_PATH_TTY);
}

static _Noreturn void
exec_command(const struct exec_request *request, const int streams[3],
    bool terminal)
{
	/*
	 * The user's supplementary groups are unmapped, so their files appear
	 * in group 0. Being in that group gets past gVisor's check, and the
	 * machine's kernel then makes the real one.
	 */
	gid_t groups[] = { request->head.gid, 0 };
	sigset_t none;

	for (int fd = 0; fd <= STDERR_FILENO; fd++) {
		if (dup2(streams[fd], fd) == -1)
			err(EXIT_PICKET, "dup2");
	}
	if (setsid() == -1 ||
	    (terminal && ioctl(STDIN_FILENO, TIOCSCTTY, 0) == -1))
		err(EXIT_PICKET, "cannot start a session");
	if (terminal)
		provide_dev_tty();
	closefrom(STDERR_FILENO + 1);
	if (chdir(request->folder) == -1)
		err(EXIT_PICKET, "cannot enter the working folder");
	if (setgroups(groups[0] == 0 ? 1 : 2, groups) == -1 ||
	    setgid(request->head.gid) == -1 || setuid(request->head.uid) == -1)
		err(EXIT_PICKET, "cannot become uid %u", request->head.uid);
	umask(request->head.umask);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	environ = request->env;
	execvp(request->args[0], request->args);
	err(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "%s",
	    request->args[0]);
}

/*
 * Waits on a pipe until the child has called setsid(2), so that the caller can
 * signal its process group at once.
 */
pid_t
command_start(const struct exec_request *request, const int streams[3],
    bool terminal)
{
	int pipefd[2];
	pid_t pid;
	char byte;

	if (pipe(pipefd) == -1 || (pid = fork()) == -1)
		err(EXIT_PICKET, "cannot start the command");
	if (pid == 0)
		exec_command(request, streams, terminal);
	close(pipefd[1]);
	if (read(pipefd[0], &byte, 1) == -1)
		err(EXIT_PICKET, "read");
	close(pipefd[0]);
	return pid;
}

bool
command_reap(int watch, pid_t wanted, uint8_t *status, void (*notify)(int))
{
	struct signalfd_siginfo info;
	bool ended = false;
	pid_t pid;
	int wstatus;

	if (read(watch, &info, sizeof(info)) == -1)
		return false;
	while ((pid = waitpid(-1, &wstatus, WNOHANG | WUNTRACED)) > 0) {
		if (pid == wanted && notify != NULL)
			notify(wstatus);
		if (pid != wanted || WIFSTOPPED(wstatus))
			continue;
		*status = WIFEXITED(wstatus) ? WEXITSTATUS(wstatus) :
					       128 + WTERMSIG(wstatus);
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
