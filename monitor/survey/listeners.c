/* Root's listening TCP sockets, from sock_diag(7). */
#include <netinet/tcp.h>

#include <libmnl/libmnl.h>
#include <linux/inet_diag.h>
#include <linux/sock_diag.h>
#include <stdio.h>
#include <string.h>

#include "monitor/survey/survey.h"

struct visit {
	listener_fn *fn;
	void *arg;
};

int
survey_open(void)
{
	int diag = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC,
	    NETLINK_SOCK_DIAG);

	if (diag == -1)
		fatal("cannot open a sock_diag socket");
	return diag;
}

bool
survey_dump(int diag, const void *request, size_t size, mnl_cb_t each,
    void *arg)
{
	_Alignas(struct nlmsghdr) char buffer[8192];
	struct nlmsghdr *nlh = mnl_nlmsg_put_header(buffer);
	int status = MNL_CB_OK;
	ssize_t n;

	nlh->nlmsg_type = SOCK_DIAG_BY_FAMILY;
	nlh->nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP;
	memcpy(mnl_nlmsg_put_extra_header(nlh, size), request, size);
	if (send(diag, nlh, nlh->nlmsg_len, 0) == -1)
		return false;
	while (status == MNL_CB_OK) {
		if ((n = recv(diag, buffer, sizeof(buffer), 0)) == -1)
			return false;
		status = mnl_cb_run(buffer, n, 0, 0, each, arg);
	}
	return status == MNL_CB_STOP;
}

static int
take_cgroup(const struct nlattr *attr, void *cgroup)
{
	if (mnl_attr_get_type(attr) == INET_DIAG_CGROUP_ID)
		*(uint64_t *)cgroup = mnl_attr_get_u64(attr);
	return MNL_CB_OK;
}

static int
take_socket(const struct nlmsghdr *nlh, void *arg)
{
	const struct inet_diag_msg *msg = mnl_nlmsg_get_payload(nlh);
	const struct visit *visit = arg;
	struct listener listener = {
		.address = address_from_bytes(msg->idiag_family,
		    msg->id.idiag_src),
		.port = ntohs(msg->id.idiag_sport),
	};
	uint64_t cgroup = 0;

	mnl_attr_parse(nlh, sizeof(*msg), take_cgroup, &cgroup);
	if (msg->idiag_uid == 0)
		visit->fn(&listener, cgroup, visit->arg);
	return MNL_CB_OK;
}

bool
survey_listeners(int diag, listener_fn *fn, void *arg)
{
	static const uint8_t families[] = { AF_INET, AF_INET6 };
	struct visit visit = { fn, arg };

	for (size_t i = 0; i < nitems(families); i++) {
		struct inet_diag_req_v2 request = { .sdiag_family = families[i],
			.sdiag_protocol = IPPROTO_TCP,
			.idiag_states = 1 << TCP_LISTEN };

		if (!survey_dump(diag, &request, sizeof(request), take_socket,
			&visit))
			return false;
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
