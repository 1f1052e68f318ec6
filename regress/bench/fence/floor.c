/*
 * usage: bench-floor COMMAND...
 *
 * The least that a seccomp supervisor can cost: each openat(2) is trapped, and
 * continued without a look at its arguments.
 */
#include <sys/ioctl.h>
#include <sys/wait.h>

#include <seccomp.h>
#include <signal.h>
#include <unistd.h>

#include "launch/supervisor/trap.h"

static void
end_with_command(int signo)
{
	int status;

	_exit(wait(&status) == -1 || status != 0);
}

int
main(int argc, char **argv)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	int listener;
	pid_t pid;

	if (argc < 2)
		fatalx("usage: bench-floor COMMAND...");
	signal(SIGCHLD, end_with_command);
	if (seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1) != 0 ||
	    seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(openat), 0) ||
	    seccomp_load(filter) != 0 || (pid = fork()) == -1)
		fatalx("cannot trap the command");
	if (pid == 0) {
		execvp(argv[1], &argv[1]);
		fatal("%s", argv[1]);
	}
	listener = seccomp_notify_fd(filter);
	ioctl(listener, NOTIF_SET_FLAGS, NOTIF_SYNC_WAKE_UP);
	for (;;) {
		struct seccomp_notif call = { 0 };

		if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) == 0)
			ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND,
			    &(struct seccomp_notif_resp){ .id = call.id,
				.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE });
	}
}
