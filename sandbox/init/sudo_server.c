/*
 * The server behind the sandbox's sudo. Debian's runsc ignores the setuid bit,
 * so sudo asks this root process to start its command. Every request is served,
 * since root inside the sandbox has no more rights on the machine than the
 * user.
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
sudo_server_listen(void)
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
receive_fds(int peer, int fds[SUDO_FDS])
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
serve_client(int peer)
{
	struct pollfd watched[] = { { command_watch(), POLLIN, 0 },
		{ peer, POLLIN, 0 } };
	int fds[SUDO_FDS];
	struct exec_request request;
	uint8_t byte;
	pid_t pid;

	if (!receive_fds(peer, fds) ||
	    !exec_request_load(&request, fds[SUDO_FD_REQUEST]))
		return;
	pid = command_start(&request, fds, false);
	for (int i = 0; i < SUDO_FDS; i++)
		close(fds[i]);
	for (;;) {
		poll(watched, nitems(watched), -1);
		if (watched[0].revents != 0 &&
		    command_reap(watched[0].fd, pid, &byte, NULL))
			break;
		if (watched[1].revents == 0)
			continue;
		if (read(peer, &byte, 1) == 1)
			kill(-pid, byte);
		else
			watched[1].fd = -1;
	}
	stream_write(peer, &byte, 1);
}

void
sudo_server_accept(int listener)
{
	int peer = accept(listener, NULL, NULL);

	if (peer != -1 && fork() == 0) {
		serve_client(peer);
		_exit(0);
	}
	close(peer);
}
