/*
 * Replies are not buffered here, since the socket has room for several of the
 * largest. A client that lets it fill up is not reading, and is disconnected.
 */
#include <arpa/nameser.h>
#include <bsd/sys/queue.h>
#include <errno.h>
#include <event2/event.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/role.h"
#include "dnsd/tcp.h"

/* Only a reply restarts this timeout, so a trickle of bytes cannot. */
#define IDLE_MS 10000

struct connection {
	TAILQ_ENTRY(connection) entry;
	int fd; /* -1 once closed */
	unsigned refs;
	bool finished; /* the client has sent all that it will */
	union sockaddress client;
	struct event *readable;
	struct event *deadline;
	size_t used;
	uint8_t in[NS_INT16SZ + QUERY_MAX];
};

/* The open connections, with the one that has been idle longest first. */
static TAILQ_HEAD(, connection) connections = TAILQ_HEAD_INITIALIZER(
    connections);
static size_t nconnections;
static packet_fn *serve;

static void
close_socket(struct connection *c)
{
	if (c->fd == -1)
		return;
	event_free(c->readable);
	event_free(c->deadline);
	close(c->fd);
	c->fd = -1;
	TAILQ_REMOVE(&connections, c, entry);
	nconnections--;
}

void
tcp_ref(struct connection *c)
{
	c->refs++;
}

void
tcp_unref(struct connection *c)
{
	if (--c->refs == 0 && (c->finished || c->fd == -1)) {
		close_socket(c);
		free(c);
	}
}

/* Closes the connection, and frees it unless it has references. */
static void
disconnect(struct connection *c)
{
	tcp_ref(c);
	close_socket(c);
	tcp_unref(c);
}

static void
touch(struct connection *c)
{
	TAILQ_REMOVE(&connections, c, entry);
	TAILQ_INSERT_TAIL(&connections, c, entry);
	role_timer_set(c->deadline, IDLE_MS);
}

void
tcp_reply(struct connection *c, const struct query *q,
    const struct reply *reply)
{
	static uint8_t frame[NS_INT16SZ + TCP_REPLY_MAX];
	struct builder length = builder_over(frame, NS_INT16SZ);
	struct builder b = builder_over(&frame[NS_INT16SZ], TCP_REPLY_MAX);
	ssize_t size;

	if (c->fd == -1)
		return;
	reply_write(&b, q, reply);
	builder_u16(&length, b.used);
	size = length.used + b.used;
	if (send(c->fd, frame, size, MSG_DONTWAIT | MSG_NOSIGNAL) == size)
		touch(c);
	else
		close_socket(c);
}

static void
serve_whole_queries(struct connection *c)
{
	struct cursor rest = cursor_over(c->in, c->used), next = rest, packet;
	struct request request = { .connection = c,
		.client.address = c->client };
	uint16_t len;

	while (c->fd != -1 && cursor_u16(&next, &len)) {
		if (len > QUERY_MAX)
			close_socket(c);
		if (!cursor_sub(&next, len, &packet))
			break;
		serve(&request, packet.data, packet.size);
		rest = next;
	}
	c->used = cursor_left(&rest);
	memmove(c->in, &c->in[rest.offset], c->used);
}

static void
on_readable(int fd, short what, void *arg)
{
	struct connection *c = arg;
	ssize_t n = recv(fd, &c->in[c->used], sizeof(c->in) - c->used,
	    MSG_DONTWAIT);

	tcp_ref(c);
	if (n > 0) {
		c->used += n;
		serve_whole_queries(c);
	} else if (n == 0 || errno != EAGAIN) {
		c->finished = true;
		event_del(c->readable);
	}
	tcp_unref(c);
}

static void
on_deadline(int fd, short what, void *arg)
{
	struct connection *c = arg;

	/* A client that waits for a reply is not idle. */
	if (c->refs > 0)
		touch(c);
	else
		disconnect(c);
}

static void
on_connection(int listener, short what, void *arg)
{
	union sockaddress client;
	socklen_t len = sizeof(client);
	struct connection *c;
	int fd = accept4(listener, &client.sa, &len, SOCK_NONBLOCK);

	/* Drop the longest idle client, so that none can lock others out. */
	if ((nconnections == CONNECTIONS_MAX && fd != -1) ||
	    (nconnections > 0 && fd == -1 && errno == EMFILE))
		disconnect(TAILQ_FIRST(&connections));
	if (fd == -1)
		return;
	c = xcalloc(1, sizeof(*c));
	c->fd = fd;
	c->client = client;
	c->readable = role_watch(fd, on_readable, c);
	c->deadline = role_timer(on_deadline, c);
	TAILQ_INSERT_TAIL(&connections, c, entry);
	nconnections++;
	touch(c);
}

void
tcp_listen(int fd, packet_fn *fn)
{
	serve = fn;
	role_watch(fd, on_connection, NULL);
}
