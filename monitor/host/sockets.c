/* Recording root's Unix sockets that the job can reach. */
#include <sys/un.h>

#include <netinet/tcp.h>

#include <fcntl.h>
#include <libmnl/libmnl.h>
#include <linux/unix_diag.h>
#include <string.h>
#include <unistd.h>

#include "monitor/host/host.h"

#define SOCKETS_MAX 256

struct scan {
	uint64_t deadline;
	size_t count;
};

struct found {
	uid_t uid;
	char name[sizeof(struct sockaddr_un)]; /* abstract ones with "@" */
};

static int
take_attribute(const struct nlattr *attr, void *arg)
{
	size_t len = mnl_attr_get_payload_len(attr);
	const char *name = mnl_attr_get_payload(attr);
	struct found *found = arg;

	if (mnl_attr_get_type(attr) == UNIX_DIAG_UID)
		found->uid = mnl_attr_get_u32(attr);
	if (mnl_attr_get_type(attr) != UNIX_DIAG_NAME ||
	    len >= sizeof(found->name))
		return MNL_CB_OK;
	for (size_t i = 0; i < len; i++)
		found->name[i] = name[i] == '\0' && *name == '\0' ? '@' :
								    name[i];
	return MNL_CB_OK;
}

/* This does not connect, which could start a service. */
static int
take_socket(const struct nlmsghdr *nlh, void *arg)
{
	const struct unix_diag_msg *msg = mnl_nlmsg_get_payload(nlh);
	struct found found = { 0 };
	struct scan *scan = arg;

	if (now_ms() > scan->deadline)
		fatalx("listing the machine's Unix sockets took too long");
	mnl_attr_parse(nlh, sizeof(*msg), take_attribute, &found);
	if (found.uid != 0 ||
	    (msg->udiag_state != TCP_LISTEN && msg->udiag_type != SOCK_DGRAM))
		return MNL_CB_OK;
	if (found.name[0] != '@' &&
	    faccessat(AT_FDCWD, found.name, W_OK, AT_EACCESS) == -1)
		return MNL_CB_OK;
	if (scan->count++ == SOCKETS_MAX)
		fatalx("%s can reach more than %d of root's Unix sockets",
		    job.name, SOCKETS_MAX);
	fact(FACT_ROOT_SOCKET, "%s", found.name);
	return MNL_CB_OK;
}

static void
sockets_record(void)
{
	struct unix_diag_req request = { .sdiag_family = AF_UNIX,
		.udiag_states = ~0U,
		.udiag_show = UDIAG_SHOW_NAME | UDIAG_SHOW_UID };
	struct scan scan = { .deadline = now_ms() + HOST_PATIENCE_MS };
	int diag = survey_open();

	rights_borrow(&job.account);
	if (!survey_dump(diag, &request, sizeof(request), take_socket, &scan))
		fatal("cannot list the machine's Unix sockets");
	rights_return();
	close(diag);
}

const struct step step_sockets = {
	.name = "sockets",
	.verify = sockets_record,
};
