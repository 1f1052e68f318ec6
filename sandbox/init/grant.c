/*
 * Not every runsc honours setuid programs, so sudo asks us to start its
 * command. We ask no questions: root in here has no more outside than the user
 * has.
 */
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <err.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "sandbox/init/init.h"

int
grant_listen(void)
{
	struct sockaddr_un name = { AF_UNIX, SANDBOX_SUDO_SOCKET };
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0);

	if (bind(fd, (struct sockaddr *)&name, sizeof(name)) == -1 ||
	    chmod(SANDBOX_SUDO_SOCKET, 0666) == -1 ||
	    listen(fd, SOMAXCONN) == -1)
		err(EXIT_PICKET, "cannot listen for sudo");
	return fd;
}

static bool
receive(int peer, int fds[SUDO_FDS])
{
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(SUDO_FDS * sizeof(int))];
	} rights = { 0 };
	char byte;
	struct msghdr msg = { .msg_iov = &(struct iovec){ &byte, 1 },
		.msg_iovlen = 1,
		.msg_control = &rights,
		.msg_controllen = sizeof(rights) };

	if (recvmsg(peer, &msg, 0) != 1 ||
	    rights.header.cmsg_len != CMSG_LEN(SUDO_FDS * sizeof(int)))
		return false;
	memcpy(fds, CMSG_DATA(&rights.header), SUDO_FDS * sizeof(int));
	return true;
}

static void
attend(int peer)
{
	struct pollfd fds[] = { { command_watch(), POLLIN, 0 },
		{ peer, POLLIN, 0 } };
	int passed[SUDO_FDS];
	struct exec_request order;
	uint8_t byte;
	pid_t pid;

	if (!receive(peer, passed) ||
	    !exec_request_load(&order, passed[SUDO_ORDER]))
		return;
	pid = command_start(&order, passed, false);
	for (int i = 0; i < SUDO_FDS; i++)
		close(passed[i]);
	for (;;) {
		poll(fds, nitems(fds), -1);
		if (fds[0].revents != 0 && command_reap(fds[0].fd, pid, &byte))
			break;
		if (fds[1].revents == 0)
			continue;
		if (read(peer, &byte, 1) == 1)
			kill(-pid, byte);
		else
			fds[1].fd = -1;
	}
	stream_write(peer, &byte, 1);
}

void
grant_serve(int listener)
{
	int peer = accept(listener, NULL, NULL);

	if (peer != -1 && fork() == 0) {
		attend(peer);
		_exit(0);
	}
	close(peer);
}
