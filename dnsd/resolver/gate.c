#include <arpa/nameser.h>

#include "dnsd/resolver/gate.h"
#include "common/role.h"

static struct admit *admit;

static bool
is_gated(const struct name *name)
{
	return matcher_find(admit_matcher(admit), name, NULL)
	    .needs_storage_auth;
}

static void
answer(const struct msg_storage_auth *vouch)
{
	chan_send(self.peers[ROLE_DNSD].chan, MSG_STORAGE_AUTH, vouch,
	    sizeof(*vouch));
}

bool
gate_on_vouch(const struct message *m)
{
	struct msg_storage_auth vouch = *(
	    const struct msg_storage_auth *)m->body;

	if (!storage_auth_valid(&vouch) || !is_gated(&vouch.name))
		return false;
	/* Of the Worker's sockets, dnsd can point only to one that asks DNS. */
	vouch.find.tuple.port = NS_DEFAULTPORT;
	vouch.find.deadline = now_ms() + STORAGE_AUTH_MS;
	vouch.caller = CALLER_UNKNOWN;
	vouch.opened = false;
	if (!chan_offer(self.peers[ROLE_PROBE].chan, MSG_STORAGE_AUTH, &vouch,
		sizeof(vouch)))
		answer(&vouch);
	return true;
}

static bool
on_standing(const struct message *m)
{
	struct msg_storage_auth vouch = *(
	    const struct msg_storage_auth *)m->body;
	struct question q = { vouch.name, ns_t_a };

	if (!storage_auth_valid(&vouch) || !is_gated(&vouch.name))
		return false;
	if (storage_auth_allows(&vouch) &&
	    admit_peek(admit, &q, now_ms()) != VERDICT_ALLOWED) {
		vouch.opened = admit_storage_account(admit, &vouch.name);
		if (!vouch.opened)
			vouch.caller = CALLER_OVER_BUDGET;
	}
	answer(&vouch);
	return true;
}

bool
gate_is_bypassed(const struct msg_answer *answer)
{
	for (size_t i = 0; i < answer->naliases; i++) {
		if (is_gated(&answer->aliases[i]))
			return true;
	}
	return false;
}

static const struct chan_row from_probe[] = {
	{ MSG_STORAGE_AUTH, sizeof(struct msg_storage_auth), PHASE_RUN, 0,
	    on_standing },
	{ 0 },
};

void
gate_init(struct admit *the_admit)
{
	admit = the_admit;
	self.peers[ROLE_PROBE].table = from_probe;
}
