/* Times a command, without the cost of a shell around it. */
#include <sys/wait.h>

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include "regress/bench/load/load.h"

static pid_t
launch(char **argv, int output)
{
	posix_spawn_file_actions_t actions;
	pid_t pid;

	if ((errno = posix_spawn_file_actions_init(&actions)) != 0 ||
	    (errno = posix_spawn_file_actions_adddup2(&actions, output,
		 STDOUT_FILENO)) != 0 ||
	    (errno = posix_spawnp(&pid, argv[0], &actions, NULL, argv,
		 environ)) != 0)
		err(1, "%s", argv[0]);
	posix_spawn_file_actions_destroy(&actions);
	return pid;
}

static void
reap(pid_t pid, const char *name)
{
	int status;

	if (waitpid(pid, &status, 0) == -1 || status != 0)
		errx(1, "%s failed", name);
}

double
spawn_until_output(char **argv)
{
	double start, elapsed;
	int ends[2];
	pid_t pid;
	char byte;

	if (pipe2(ends, O_CLOEXEC) == -1)
		err(1, "pipe");
	start = now_seconds();
	pid = launch(argv, ends[1]);
	close(ends[1]);
	if (read(ends[0], &byte, 1) != 1)
		errx(1, "%s printed nothing", argv[0]);
	elapsed = now_seconds() - start;
	reap(pid, argv[0]);
	return elapsed * 1e3;
}

double
spawn_until_exit(char **argv)
{
	double start = now_seconds();

	reap(launch(argv, STDERR_FILENO), argv[0]);
	return (now_seconds() - start) * 1e3;
}
