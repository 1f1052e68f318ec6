/*
 * Lists, for the report, those of root's Unix sockets that the job can reach.
 */
#include <sys/un.h>

#include <netinet/tcp.h>

#include <errno.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <unistd.h>

#include "common/baseline/baseline.h"
#include "common/netlink.h"
#include "common/role.h"
#include "lockdown/job.h"
#include "lockdown/stage.h"
#include "lockdown/util.h"
#include "proto/event.h"

#define SOCKETS_MAX 256
#define NAME_SIZE   sizeof(struct sockaddr_un)

/*
 * Copies a socket's name, with "@" for an abstract one's NULs. False if none.
 */
static bool
copy_name(const struct nlattr *attr, char name[NAME_SIZE])
{
	size_t len = attr != NULL ? mnl_attr_get_payload_len(attr) : 0;
	bool abstract;

	memset(name, 0, NAME_SIZE);
	if (len == 0 || len >= NAME_SIZE || !netlink_get(attr, name, len))
		return false;
	abstract = name[0] == '\0';
	for (size_t i = 0; abstract && i < len; i++) {
		if (name[i] == '\0')
			name[i] = '@';
	}
	return true;
}

/* This does not connect, which could start a service. */
static bool
is_reachable(const struct nlmsghdr *nlh, char name[NAME_SIZE])
{
	const struct unix_diag_msg *msg = netlink_header(nlh,
	    SOCK_DIAG_BY_FAMILY, sizeof(*msg));
	uint32_t uid = 0;

	if (msg == NULL ||
	    (msg->udiag_state != TCP_LISTEN && msg->udiag_type != SOCK_DGRAM))
		return false;
	netlink_get(netlink_find(nlh, sizeof(*msg), UNIX_DIAG_UID), &uid,
	    sizeof(uid));
	return uid == 0 &&
	    copy_name(netlink_find(nlh, sizeof(*msg), UNIX_DIAG_NAME), name) &&
	    (name[0] == '@' || job_can_write(name));
}

static void
sockets_report(void)
{
	struct unix_diag_req request = { .sdiag_family = AF_UNIX,
		.udiag_states = ~0U,
		.udiag_show = UDIAG_SHOW_NAME | UDIAG_SHOW_UID };
	uint64_t deadline = now_ms() + LOCKDOWN_TIMEOUT_MS;
	struct nlbuf replies = { 0 };
	int diag = sockdiag_open();
	char name[NAME_SIZE];
	size_t count = 0;

	errno = netlink_dump(diag, SOCK_DIAG_BY_FAMILY, &request,
	    sizeof(request), &replies);
	if (errno != 0)
		fatal("cannot list the machine's Unix sockets");
	NLBUF_FOREACH(nlh, &replies) {
		if (now_ms() > deadline) {
			incomplete("trying root's Unix sockets took too long");
			break;
		}
		if (!is_reachable(nlh, name))
			continue;
		if (count++ == SOCKETS_MAX) {
			incomplete(
			    "%s can reach more than %d of root's Unix sockets",
			    job.name, SOCKETS_MAX);
			break;
		}
		inventory_send(self.monitor, INVENTORY_ROOT_SOCKET, "%s", name);
	}
	nlbuf_free(&replies);
	close(diag);
}

const struct stage stage_sockets = {
	.name = "sockets",
	.verify = sockets_report,
};
