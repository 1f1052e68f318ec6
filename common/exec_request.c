/* After the head come two counts, and then the strings, each with its NUL. */
#include <sys/mman.h>
#include <sys/stat.h>

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/exec_request.h"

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

static bool
store_words(int fd, char *const *words)
{
	for (; *words != NULL; words++) {
		if (!stream_write(fd, *words, strlen(*words) + 1))
			return false;
	}
	return true;
}

int
exec_request_store(const struct exec_request *order)
{
	int fd = memfd_create("order", MFD_CLOEXEC);
	uint32_t counts[2] = { 0 };

	while (order->args[counts[0]] != NULL)
		counts[0]++;
	while (order->env[counts[1]] != NULL)
		counts[1]++;
	if (stream_write(fd, &order->head, sizeof(order->head)) &&
	    stream_write(fd, counts, sizeof(counts)) &&
	    stream_write(fd, order->folder, strlen(order->folder) + 1) &&
	    store_words(fd, order->args) && store_words(fd, order->env))
		return fd;
	close(fd);
	return -1;
}

static char **
load_words(char **next, const char *end, size_t count)
{
	char **words;

	/* Each takes a byte at least. */
	if (*next > end || count > (size_t)(end - *next))
		return NULL;
	words = calloc(count + 1, sizeof(*words));
	for (size_t i = 0; words != NULL && i < count; i++) {
		if (*next >= end) {
			free(words);
			return NULL;
		}
		words[i] = *next;
		*next += strlen(*next) + 1;
	}
	return words;
}

bool
exec_request_load(struct exec_request *order, int fd)
{
	uint32_t counts[2];
	size_t fixed = sizeof(order->head) + sizeof(counts);
	struct stat st;
	char *data, *next;

	if (fstat(fd, &st) == -1 || (size_t)st.st_size <= fixed ||
	    (data = calloc(1, st.st_size + 1)) == NULL)
		return false;
	if (pread(fd, data, st.st_size, 0) != st.st_size) {
		free(data);
		return false;
	}
	memcpy(&order->head, data, sizeof(order->head));
	memcpy(counts, &data[sizeof(order->head)], sizeof(counts));
	order->folder = &data[fixed];
	next = &data[fixed + strlen(order->folder) + 1];
	order->args = load_words(&next, &data[st.st_size], counts[0]);
	order->env = load_words(&next, &data[st.st_size], counts[1]);
	return counts[0] > 0 && order->args != NULL && order->env != NULL;
}
