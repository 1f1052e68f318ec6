/* The DNS measurements. They ask resolv.conf's first server, over UDP. */
#include <sys/uio.h>

#include <netinet/udp.h>
#include <arpa/inet.h>

#include <err.h>
#include <resolv.h>
#include <stdlib.h>

#include "regress/bench/load/load.h"

/* Queries in flight. They fit a default socket buffer, so none is lost. */
#define WINDOW 128
/* Refilling the window in parts keeps the server busy meanwhile. */
#define REFILL 32

static int server;
static struct question *questions;
static size_t nquestions, sent, received;
static const struct question *pending[UINT16_MAX + 1]; /* by id */

static uint8_t packets[WINDOW][PACKET_MAX];
static struct iovec vectors[WINDOW];
static struct mmsghdr messages[WINDOW];

static void
prepare(const char *path)
{
	nquestions = questions_read(path, &questions);
	if (res_init() == -1 || _res.nsaddr_list[0].sin_family != AF_INET)
		errx(1, "the first name server has no IPv4 address");
	server = open_socket(SOCK_DGRAM,
	    inet_ntoa(_res.nsaddr_list[0].sin_addr), NAMESERVER_PORT, connect);
	for (size_t i = 0; i < WINDOW; i++) {
		vectors[i].iov_base = packets[i];
		messages[i].msg_hdr.msg_iov = &vectors[i];
		messages[i].msg_hdr.msg_iovlen = 1;
	}
}

/* Writes the next questions, starting over at the end of the list. */
static void
compose(int count)
{
	for (int i = 0; i < count; i++, sent++) {
		uint16_t id = sent;

		pending[id] = &questions[sent % nquestions];
		vectors[i].iov_len = question_write(pending[id], id,
		    packets[i]);
	}
}

static void
ask(int count)
{
	compose(count);
	if (sendmmsg(server, messages, count, 0) != count)
		err(1, "sendmmsg");
}

/*
 * Even with sendmmsg, asking costs about as much as a quick server's answer,
 * and the client would set the rate. So the kernel cuts one write into many
 * datagrams, which must be of one size.
 */
static void
segment_writes(void)
{
	int size = question_write(&questions[0], 0, packets[0]);

	for (size_t i = 1; i < nquestions; i++)
		if (questions[i].name.len != questions[0].name.len)
			errx(1, "a rate needs names of one length");
	if (setsockopt(server, SOL_UDP, UDP_SEGMENT, &size, sizeof(size)) == -1)
		err(1, "UDP_SEGMENT");
}

static void
ask_segmented(int count)
{
	compose(count);
	if (writev(server, vectors, count) == -1)
		err(1, "writev");
}

/* Waits for a reply, and checks it and others that have come, up to `most`. */
static void
collect(size_t most)
{
	int count;

	for (size_t i = 0; i < most; i++)
		vectors[i].iov_len = PACKET_MAX;
	count = recvmmsg(server, messages, most, MSG_WAITFORONE, NULL);
	if (count == -1)
		err(1, "no reply to %zu queries", sent - received);
	for (int i = 0; i < count; i++, received++) {
		struct cursor reply = cursor_over(packets[i],
		    messages[i].msg_len);
		uint16_t id;

		if (!cursor_u16(&reply, &id) || pending[id] == NULL)
			errx(1, "a reply to nothing that was asked");
		question_check(pending[id], &reply);
		pending[id] = NULL;
	}
}

static void
collect_all(void)
{
	while (received < sent)
		collect(sent - received);
}

/* Goes once through the list in groups, and takes the median group's time. */
double
dns_latency(char **argv)
{
	unsigned together = number(argv[1], WINDOW);
	double *times, result;
	size_t groups;

	prepare(argv[0]);
	if (nquestions % together != 0)
		errx(1, "%s: no whole groups of %u names", argv[0], together);
	groups = nquestions / together;
	times = xcalloc(groups, sizeof(*times));
	for (size_t i = 0; i < groups; i++) {
		double start = now_seconds();

		ask(together);
		collect_all();
		times[i] = now_seconds() - start;
	}
	result = median(times, groups) * 1e3;
	free(times);
	return result;
}

double
dns_rate(char **argv)
{
	double start;

	prepare(argv[0]);
	segment_writes();
	start = now_seconds();
	while (now_seconds() - start < RATE_SECONDS) {
		if (sent - received + REFILL <= WINDOW)
			ask_segmented(REFILL);
		else
			collect(REFILL);
	}
	collect_all();
	return received / (now_seconds() - start) / 1e3;
}
