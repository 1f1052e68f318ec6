#include <errno.h>

#include "auditd/flows.h"
#include "auditd/nflog.h"
#include "auditd/samples.h"
#include "auditd/usage.h"
#include "common/role.h"

/* More datagrams than the socket can hold, yet an end to a turn. */
#define TURN_MAX 32768

static int packet_log = -1;

static void
count_datagram(struct cursor datagram)
{
	while (cursor_left(&datagram) > 0) {
		struct five_tuple sample;
		enum nflog_status status = nflog_read(&datagram, &sample);

		if (status == NFLOG_MALFORMED) {
			evidence->unparsed_samples++;
			return;
		}
		if (status == NFLOG_SAMPLE)
			flows_sample(&sample);
		if (status != NFLOG_OTHER)
			usage_note(&sample.destination, sample.protocol,
			    sample.port, status == NFLOG_PASSED);
	}
}

void
samples_drain(void)
{
	static uint8_t datagram[65536];

	/* The names behind these addresses may still be on their way. */
	chan_drain(self.peers[ROLE_DNSD].chan);
	for (size_t i = 0; i < TURN_MAX; i++) {
		ssize_t n = recv(packet_log, datagram, sizeof(datagram),
		    MSG_DONTWAIT);

		/* What ENOBUFS lost shows against the kernel's count. */
		if (n == -1 && errno != ENOBUFS)
			break;
		evidence->usage_is_partial |= n == -1;
		count_datagram(cursor_over(datagram, MAX(n, 0)));
	}
}

static void
on_readable(int fd, short what, void *arg)
{
	samples_drain();
}

bool
samples_on_socket(const struct message *m)
{
	role_watch_once(&packet_log, m->fd, on_readable);
	return true;
}
