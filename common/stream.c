#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "common/stream.h"

/* After a failed read or write: waits if that helps, and says if it does. */
static bool
try_again(int fd, short events)
{
	if (errno == EAGAIN)
		poll(&(struct pollfd){ fd, events, 0 }, 1, -1);
	return errno == EAGAIN || errno == EINTR;
}

bool
stream_write(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t n = write(fd, (const char *)data + done, size - done);

		if (n != -1)
			done += n;
		else if (!try_again(fd, POLLOUT))
			return false;
	}
	return true;
}

bool
stream_copy(int from, int to)
{
	char data[65536];
	ssize_t n;

	while ((n = read(from, data, sizeof(data))) != 0) {
		if (n == -1 ? !try_again(from, POLLIN) :
			      !stream_write(to, data, n))
			return false;
	}
	return true;
}
