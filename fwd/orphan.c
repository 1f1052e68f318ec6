#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/log.h"
#include "common/sockdiag.h"
#include "fwd/mark.h"
#include "fwd/name_check.h"
#include "fwd/orphan.h"
#include "fwd/table.h"

/* In the table's comment, the cgroup id follows this in decimal. */
#define COMMENT_PREFIX "cgroup "

/* The TCP states in which a socket may still have data to send. */
#define SENDING                                                           \
	(1 << TCP_SYN_SENT | 1 << TCP_SYN_RECV | 1 << TCP_ESTABLISHED |   \
	    1 << TCP_FIN_WAIT1 | 1 << TCP_CLOSING | 1 << TCP_CLOSE_WAIT | \
	    1 << TCP_LAST_ACK)

struct search {
	int diag_fd;
	uint64_t cgroup_id;
};

static bool
is_under_check(struct five_tuple tuple)
{
	uint32_t mark;

	tuple.source = address_unmapped(&tuple.source);
	tuple.destination = address_unmapped(&tuple.destination);
	if (address_is_loopback(&tuple.destination))
		return false;
	if (mark_get(&tuple, &mark) != 0)
		return true;
	mark &= MARK_OPEN(SCOPE_COMMAND);
	return mark != 0 && mark != MARK_OPEN(SCOPE_COMMAND);
}

static void
reset_if_orphan(const struct sockdiag_socket *found, void *arg)
{
	const struct search *search = arg;

	if (found->cgroup_id != search->cgroup_id ||
	    !is_under_check(found->tuple))
		return;
	errno = sockdiag_destroy(search->diag_fd, found);
	if (errno != 0 && errno != ENOENT && errno != ESTALE)
		fatal("cannot reset an unchecked connection, so the firewall "
		      "stays until the next start");
}

void
orphans_reset(int fd, uint64_t cgroup_id)
{
	struct sockdiag_filter filter = { .protocol = IPPROTO_TCP,
		.states = SENDING };
	struct search search = { fd, cgroup_id };

	if ((errno = sockdiag_dump(fd, &filter, reset_if_orphan, &search)) != 0)
		fatal("cannot list the command's sockets");
}

bool
orphans_need_reset(const struct plan *plan)
{
	return plan->scope == SCOPE_COMMAND && plan->name_check &&
	    plan->mode == MODE_BLOCK;
}

void
orphans_note_cgroup(uint64_t cgroup_id)
{
	snprintf(table.comment, sizeof(table.comment),
	    COMMENT_PREFIX "%" PRIu64, cgroup_id);
}

void
orphans_reset_stale(int fd, const char *name)
{
	const struct nlmsghdr *stale = nft_get(name, NULL);
	size_t skip = strlen(COMMENT_PREFIX);
	char comment[COMMENT_MAX];

	if (stale == NULL && errno == ENOENT)
		return;
	if (stale == NULL)
		fatal("cannot read the stale table inet %s", name);
	nft_get_comment(stale, comment);
	if (strncmp(comment, COMMENT_PREFIX, skip) == 0)
		orphans_reset(fd, strtoull(&comment[skip], NULL, 10));
}
