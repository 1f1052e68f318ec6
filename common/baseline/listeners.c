/* Root's listening TCP sockets, from sock_diag(7). */
#include <errno.h>
#include <linux/netlink.h>
#include <stdio.h>

#include "common/baseline/baseline.h"
#include "common/sockdiag.h"

struct callback {
	listener_fn *fn;
	void *arg;
};

int
sockdiag_open(void)
{
	int diag = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC,
	    NETLINK_SOCK_DIAG);

	if (diag == -1)
		fatal("cannot open a sock_diag socket");
	return diag;
}

static void
on_socket(const struct sockdiag_socket *s, void *arg)
{
	const struct callback *callback = arg;
	struct listener listener = { .address = s->tuple.source,
		.port = s->tuple.source_port };

	if (s->uid == 0)
		callback->fn(&listener, s->cgroup_id, callback->arg);
}

bool
root_listeners_for_each(int diag, listener_fn *fn, void *arg)
{
	static const struct sockdiag_filter listening = { .protocol =
							      IPPROTO_TCP,
		.states = 1 << TCP_LISTEN };

	errno = sockdiag_dump(diag, &listening, on_socket,
	    &(struct callback){ fn, arg });
	return errno == 0;
}

const char *
listener_to_text(const struct listener *listener, char text[LISTENER_TEXT_MAX])
{
	char address[INET6_ADDRSTRLEN];

	snprintf(text, LISTENER_TEXT_MAX,
	    listener->address.family == AF_INET ? "tcp://%s:%u" :
						  "tcp://[%s]:%u",
	    address_to_text(&listener->address, address), listener->port);
	return text;
}
