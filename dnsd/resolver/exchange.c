/*
 * Forged replies are kept out as RFC 5452 describes. Each query has a random
 * id and a socket of its own, for which the kernel picks a random port. The
 * socket is connected, so the kernel drops datagrams from any other sender.
 */
#include <arpa/nameser.h>
#include <bsd/stdlib.h>
#include <errno.h>
#include <event2/event.h>
#include <string.h>
#include <unistd.h>

#include "common/policy/resolv_conf.h"
#include "common/role.h"
#include "dnsd/resolver/chain.h"
#include "dnsd/resolver/exchange.h"

/* The EDNS size that we announce. It fits IPv6's smallest MTU. */
#define EDNS_SIZE 1232

struct exchange {
	struct dns_server server;
	struct question question;
	exchange_fn *done;
	void *arg;
	uint16_t id;
	bool edns;
	bool tcp;
	int fd;
	struct event *event; /* NULL while there is no socket */
	uint8_t *stream;     /* the bytes that have come over TCP */
	size_t stream_size;
};

static uint8_t received[UINT16_MAX];

static void
close_socket(struct exchange *x)
{
	if (x->event == NULL)
		return;
	event_free(x->event);
	x->event = NULL;
	close(x->fd);
}

/* Replaces the socket and the query id. */
static bool
open_socket(struct exchange *x, short events, event_fn *ready)
{
	union sockaddress to;
	socklen_t len = address_to_socket(&x->server.address, NS_DEFAULTPORT,
	    &to);

	close_socket(x);
	x->id = arc4random();
	x->fd = socket(x->server.address.family,
	    (x->tcp ? SOCK_STREAM : SOCK_DGRAM) | SOCK_NONBLOCK, 0);
	if (x->fd == -1)
		return false;
	if ((x->event = event_new(self.base, x->fd, events, ready, x)) == NULL)
		fatalx("cannot watch a descriptor");
	/* This fails before Linux 5.7, and routing then picks the interface. */
	if (x->server.interface != 0)
		setsockopt(x->fd, SOL_SOCKET, SO_BINDTOIFINDEX,
		    &x->server.interface, sizeof(x->server.interface));
	return (connect(x->fd, &to.sa, len) == 0 || errno == EINPROGRESS) &&
	    event_add(x->event, NULL) == 0;
}

static bool
send_query(const struct exchange *x)
{
	uint8_t frame[NS_INT16SZ + NS_PACKETSZ];
	struct builder length = builder_over(frame, NS_INT16SZ);
	struct builder b = builder_over(&frame[NS_INT16SZ], NS_PACKETSZ);
	ssize_t size;

	header_write(&b,
	    &(struct header){ .id = x->id,
		.flags = FLAG_RD,
		.nadditional = x->edns,
		.question = x->question });
	if (x->edns) {
		/* An OPT record for the root name, without flags or options. */
		builder_u8(&b, 0);
		builder_u16(&b, ns_t_opt);
		builder_u16(&b, EDNS_SIZE);
		builder_u32(&b, 0);
		builder_u16(&b, 0);
	}
	/* Only TCP sends the length in front of the query. */
	builder_u16(&length, b.used);
	size = b.used + (x->tcp ? length.used : 0);
	return send(x->fd, x->tcp ? frame : b.data, size, 0) == size;
}

/* A server that rejects a query may leave the question out of its reply. */
static bool
is_our_reply(const struct exchange *x, struct cursor packet, struct header *h)
{
	int rcode;

	if (!header_read(&packet, h) || h->id != x->id || !(h->flags & FLAG_QR))
		return false;
	rcode = h->flags & FLAG_RCODE;
	if (h->nquestions == 0)
		return rcode != ns_r_noerror && rcode != ns_r_nxdomain;
	return question_compare(&h->question, &x->question) == 0;
}

static void
on_tcp_readable(int fd, short what, void *arg)
{
	struct exchange *x = arg;
	ssize_t n = recv(fd, received, sizeof(received), 0);
	struct cursor stream, packet;
	struct header header;
	uint16_t len;

	if (n == -1 && errno == EAGAIN)
		return;
	if (n <= 0) {
		x->done(x->arg, NULL, 0);
		return;
	}
	x->stream = xreallocarray(x->stream, x->stream_size + n, 1);
	memcpy(&x->stream[x->stream_size], received, n);
	x->stream_size += n;
	stream = cursor_over(x->stream, x->stream_size);
	if (!cursor_u16(&stream, &len) || !cursor_sub(&stream, len, &packet))
		return;
	if (is_our_reply(x, packet, &header))
		x->done(x->arg, packet.data, packet.size);
	else
		x->done(x->arg, NULL, 0);
}

/* If the connection has failed, so does the send. */
static void
on_tcp_connected(int fd, short what, void *arg)
{
	struct exchange *x = arg;

	event_free(x->event);
	x->event = role_watch(fd, on_tcp_readable, x);
	if (!send_query(x))
		x->done(x->arg, NULL, 0);
}

static event_fn on_datagram;

static bool
start_udp(struct exchange *x)
{
	return open_socket(x, EV_READ | EV_PERSIST, on_datagram) &&
	    send_query(x);
}

/*
 * Anything but our reply is ignored, so that it cannot fail the look-up. That
 * includes an ICMP error, since a server that is restarting may answer the next
 * query. systemd-resolved is an exception, because other servers can stand in.
 */
static void
on_datagram(int fd, short what, void *arg)
{
	struct exchange *x = arg;
	ssize_t n = recv(fd, received, sizeof(received), 0);
	struct header header;
	int rcode;

	if (n == -1 && errno == ECONNREFUSED &&
	    self.plan->resolved.is_upstream &&
	    address_compare(&x->server.address, &RESOLVED_STUB) == 0) {
		x->done(x->arg, NULL, 0);
		return;
	}
	if (n == -1 || !is_our_reply(x, cursor_over(received, n), &header))
		return;
	rcode = header.flags & FLAG_RCODE;
	if (header.flags & FLAG_TC) {
		x->tcp = true;
		if (!open_socket(x, EV_WRITE, on_tcp_connected))
			x->done(x->arg, NULL, 0);
	} else if (x->edns &&
	    (rcode == ns_r_formerr || rcode == ns_r_notimpl)) {
		/* The server may not know EDNS (RFC 6891, section 6.2.2). */
		x->edns = false;
		if (!start_udp(x))
			x->done(x->arg, NULL, 0);
	} else {
		x->done(x->arg, received, n);
	}
}

struct exchange *
exchange_start(const struct dns_server *server, const struct question *q,
    exchange_fn *done, void *arg)
{
	struct exchange *x = xcalloc(1, sizeof(*x));

	*x = (struct exchange){ *server, *q, done, arg, .edns = true };
	if (start_udp(x))
		return x;
	exchange_free(x);
	return NULL;
}

void
exchange_resend(struct exchange *x)
{
	if (!x->tcp)
		send_query(x);
}

void
exchange_free(struct exchange *x)
{
	if (x == NULL)
		return;
	close_socket(x);
	free(x->stream);
	free(x);
}
