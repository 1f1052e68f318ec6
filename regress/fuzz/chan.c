/*
 * Fuzzes the channel's dispatcher, over a real socket pair. It asserts that a
 * handler runs only if its row allows the message, that the first bad message
 * ends the channel, and that no descriptor stays open.
 *
 * For each message the input gives the phase, the number of descriptors, the
 * size and the bytes.
 */
#include <sys/socket.h>

#include <event2/event.h>
#include <fcntl.h>
#include <unistd.h>

#include "proto/chan.h"
#include "regress/fuzz/fuzz.h"

#define TYPE_SIZE sizeof(uint64_t)
#define FDS_MAX	  2

static unsigned handled, downs;

static bool
handle(const struct message *m)
{
	handled++;
	assert(m->fd == -1 || close(m->fd) == 0);
	return true;
}

static void
down(void *arg, const char *fault)
{
	downs++;
}

/* A row's type is its index. */
static const struct chan_row table[] = {
	{ 0, 0, PHASE_ANY, 0, handle },
	{ 1, 4, PHASE_SETUP, CHAN_ONCE, handle },
	{ 2, 8, PHASE_RUN, CHAN_FD, handle },
	{ 3, 0, PHASE_RUN | PHASE_STOP, CHAN_FD | CHAN_ONCE, handle },
	{ 0 },
};

static bool
is_good(struct cursor frame, enum phase phase, size_t nfds, unsigned *seen)
{
	const struct chan_row *row;
	uint64_t type;

	if (!cursor_copy(&frame, &type, TYPE_SIZE) || type >= nitems(table) - 1)
		return false;
	row = &table[type];
	return cursor_left(&frame) == row->size && (row->phases & phase) &&
	    nfds == ((row->flags & CHAN_FD) != 0) &&
	    (seen[type]++ == 0 || !(row->flags & CHAN_ONCE));
}

static void
send_frame(int fd, struct cursor frame, size_t nfds)
{
	struct iovec iov = { (void *)frame.data, frame.size };
	int fds[FDS_MAX] = { fd, fd };
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(fds))];
	} rights = { { CMSG_LEN(nfds * sizeof(fd)), SOL_SOCKET, SCM_RIGHTS } };
	struct msghdr msg = { .msg_iov = &iov,
		.msg_iovlen = 1,
		.msg_control = &rights,
		.msg_controllen = nfds > 0 ? rights.header.cmsg_len : 0 };

	memcpy(CMSG_DATA(&rights.header), fds, sizeof(fds));
	assert(sendmsg(fd, &msg, 0) != -1);
}

static int
lowest_free(int fd)
{
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);

	close(copy);
	return copy;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct event_base *base;
	struct cursor c = cursor_over(data, size), frame;
	unsigned seen[nitems(table)] = { 0 };
	struct chan *chan;
	int fds[2], spare;

	if (base == NULL)
		base = event_base_new();
	chan_pair(fds);
	chan = chan_open(base, fds[0], table, down, NULL);
	spare = lowest_free(fds[1]);
	for (downs = 0; downs == 0;) {
		enum phase phase = 1 << next_byte(&c) % 3;
		size_t nfds = next_byte(&c) % (FDS_MAX + 1);
		bool good;

		if (!cursor_sub(&c, next_byte(&c), &frame))
			break;
		good = is_good(frame, phase, nfds, seen);
		handled = 0;
		chan_set_phase(chan, phase);
		send_frame(fds[1], frame, nfds);
		assert(chan_drain(chan) == good);
		assert(handled == good && downs == !good);
		assert(lowest_free(fds[1]) == spare);
	}
	chan_close(chan);
	close(fds[1]);
	return 0;
}
