/* Root's listening TCP sockets, from sock_diag(7). */
#include <netinet/tcp.h>

#include <errno.h>
#include <linux/inet_diag.h>
#include <linux/sock_diag.h>
#include <stdio.h>

#include "common/netlink.h"
#include "common/baseline/baseline.h"

int
survey_open(void)
{
	int diag = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC,
	    NETLINK_SOCK_DIAG);

	if (diag == -1)
		fatal("cannot open a sock_diag socket");
	return diag;
}

static void
take_socket(const struct nlmsghdr *nlh, listener_fn *fn, void *arg)
{
	const struct inet_diag_msg *msg = netlink_header(nlh,
	    SOCK_DIAG_BY_FAMILY, sizeof(*msg));
	struct listener listener = { 0 };
	uint64_t cgroup = 0;

	if (msg == NULL || msg->idiag_uid != 0)
		return;
	listener.address = address_from_bytes(msg->idiag_family,
	    msg->id.idiag_src);
	listener.port = ntohs(msg->id.idiag_sport);
	netlink_get(netlink_find(nlh, sizeof(*msg), INET_DIAG_CGROUP_ID),
	    &cgroup, sizeof(cgroup));
	fn(&listener, cgroup, arg);
}

bool
survey_listeners(int diag, listener_fn *fn, void *arg)
{
	static const uint8_t families[] = { AF_INET, AF_INET6 };
	static struct nlbuf replies;

	for (size_t i = 0; i < nitems(families); i++) {
		struct inet_diag_req_v2 request = { .sdiag_family = families[i],
			.sdiag_protocol = IPPROTO_TCP,
			.idiag_states = 1 << TCP_LISTEN };

		errno = netlink_dump(diag, SOCK_DIAG_BY_FAMILY, &request,
		    sizeof(request), &replies);
		if (errno != 0)
			return false;
		NLBUF_FOREACH(nlh, &replies)
			take_socket(nlh, fn, arg);
	}
	return true;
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
