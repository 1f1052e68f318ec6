/*
 * picket-dnsd reads the job's DNS queries. It holds no privilege, has no way
 * to the network, and cannot ask fwd for anything.
 */
#include "common/confine.h"
#include "common/hold.h"
#include "dnsd/dnsd.h"
#include "proto/storage.h"

#define LISTENERS_MAX 6

static const struct permit permits[] = {
	/* On the listeners that the monitor opened. */
	PERMIT(recvmmsg),
	PERMIT(sendmmsg),
	PERMIT(accept4),
	PERMIT(recvfrom),
	PERMIT(sendto),
};

struct admit *admit;

static struct peer peers[ROLES];
static struct {
	int fd;
	bool tcp;
} listeners[LISTENERS_MAX];
static size_t nlisteners;
static bool heard_from_fwd;

static bool
on_listener(const struct message *m)
{
	const struct msg_listener *msg = m->body;

	if (nlisteners == LISTENERS_MAX)
		return false;
	listeners[nlisteners].fd = m->fd;
	listeners[nlisteners++].tcp = msg->protocol == IPPROTO_TCP;
	return true;
}

static bool
on_start(const struct message *m)
{
	if (!needed_any())
		role_ready();
	return true;
}

/*
 * Conntrack may start only with the table, which would then refuse the reply
 * to an earlier question.
 */
static void
fetch_if_ready(void)
{
	if (!heard_from_fwd || peers[ROLE_RESOLVER].chan == NULL)
		return;
	needed_resolve();
	lookup_prefetch();
}

/* Until there is a resolver, queries are better left in their sockets. */
static void
resolver_up(void)
{
	for (size_t i = 0; i < nlisteners; i++) {
		if (listeners[i].tcp)
			tcp_listen(listeners[i].fd);
		else
			udp_listen(listeners[i].fd);
	}
	nlisteners = 0;
	fetch_if_ready();
}

static void
start_afresh(void)
{
	lookup_forget_all();
	heard_from_fwd = true;
	fetch_if_ready();
}

/* The table may have been made anew while fwd was away. */
static void
fwd_down(void)
{
	lookup_fail_pending();
	start_afresh();
}

static bool
on_grants_lost(const struct message *m)
{
	start_afresh();
	return true;
}

static bool
on_stop(const struct message *m)
{
	tally_finish();
	role_exit();
}

static const struct chan_row from_monitor[] = {
	{ MSG_PEER, sizeof(struct msg_peer), PHASE_ANY, CHAN_FD,
	    role_take_peer },
	{ MSG_LISTENER, sizeof(struct msg_listener), PHASE_SETUP, CHAN_FD,
	    on_listener },
	{ MSG_START, 0, PHASE_SETUP, CHAN_ONCE, on_start },
	{ MSG_STOP, 0, PHASE_ANY, CHAN_ONCE, on_stop },
	{ 0 },
};

static const struct chan_row from_resolver[] = {
	{ MSG_STORAGE_AUTH, sizeof(struct msg_storage_auth), PHASE_RUN, 0,
	    storage_on_vouch },
	{ MSG_RECORDS, sizeof(struct msg_records), PHASE_RUN, 0,
	    lookup_on_records },
	{ MSG_RESULT, sizeof(struct msg_result), PHASE_RUN, 0,
	    lookup_on_result },
	{ 0 },
};

static const struct chan_row from_fwd[] = {
	{ MSG_GRANTED, sizeof(struct msg_answer), PHASE_RUN, 0,
	    lookup_on_granted },
	{ MSG_NOT_GRANTED, sizeof(struct msg_result), PHASE_RUN, 0,
	    lookup_on_result },
	{ MSG_GRANTS_LOST, 0, PHASE_RUN, 0, on_grants_lost },
	{ 0 },
};

static const struct chan_row from_auditd[] = {
	{ MSG_RELEASE, sizeof(struct msg_release), PHASE_RUN, 0,
	    hold_on_release },
	{ 0 },
};

int
main(void)
{
	struct admit_state *state;

	peers[ROLE_RESOLVER] = (struct peer){ .table = from_resolver,
		.up = resolver_up,
		.down = lookup_fail_pending };
	peers[ROLE_FWD] = (struct peer){ .table = from_fwd, .down = fwd_down };
	peers[ROLE_ASKD].table = from_askd;
	peers[ROLE_AUDITD].table = from_auditd;
	role_init(from_monitor, peers);
	state = role_state(sizeof(*state));
	confine(&(struct confinement){ .uid = ROLE_UID(ROLE_DNSD),
	    .jail = FD_JAIL,
	    .max_files = CONNECTIONS_MAX + 64,
	    .max_memory = 128 << 20,
	    .slice_us = SLICE_URGENT_US,
	    .permits = permits,
	    .npermits = nitems(permits) });
	admit = admit_new(self.plan, state);
	tally_init();
	role_loop();
}
