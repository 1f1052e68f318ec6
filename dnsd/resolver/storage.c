#include <arpa/nameser.h>

#include "dnsd/resolver/storage.h"
#include "common/policy/storage.h"
#include "common/role.h"

static struct admit *admit;

bool
storage_needs_auth(const struct name *name)
{
	return matcher_find(admit_matcher(admit), name, NULL)
	    .needs_storage_auth;
}

static bool
is_valid(const struct msg_storage_auth *auth)
{
	return storage_auth_valid(auth) &&
	    storage_is_account(storage_rule(self.plan), &auth->name);
}

static void
reply_to_dnsd(const struct msg_storage_auth *auth)
{
	chan_send(self.peers[ROLE_DNSD].chan, MSG_STORAGE_AUTH, auth,
	    sizeof(*auth));
}

bool
storage_on_request(const struct message *m)
{
	struct msg_storage_auth auth = *(
	    const struct msg_storage_auth *)m->body;

	if (!is_valid(&auth))
		return false;
	/* dnsd can name only a socket that sends DNS, or one to a proxy. */
	if (auth.find.tuple.protocol != IPPROTO_TCP ||
	    !address_valid(&auth.find.tuple.destination))
		auth.find.tuple.port = NS_DEFAULTPORT;
	auth.find.deadline = now_ms() + STORAGE_AUTH_MS;
	auth.caller = CALLER_UNKNOWN;
	auth.opened = false;
	if (!chan_offer(self.peers[ROLE_PROBE].chan, MSG_STORAGE_AUTH, &auth,
		sizeof(auth)))
		reply_to_dnsd(&auth);
	return true;
}

bool
storage_on_probe_reply(const struct message *m)
{
	struct msg_storage_auth auth = *(
	    const struct msg_storage_auth *)m->body;
	struct question q = { auth.name, ns_t_a };

	if (!is_valid(&auth))
		return false;
	if (storage_auth_allows(self.plan, &auth) &&
	    storage_needs_auth(&auth.name) &&
	    admit_peek(admit, &q, now_ms()) != VERDICT_ALLOWED) {
		auth.opened = admit_storage_account(admit, &auth.name);
		if (!auth.opened)
			auth.caller = CALLER_OVER_BUDGET;
	}
	reply_to_dnsd(&auth);
	return true;
}

bool
storage_is_in_chain(const struct msg_answer *answer)
{
	for (size_t i = 0; i < answer->naliases; i++) {
		if (storage_needs_auth(&answer->aliases[i]))
			return true;
	}
	return false;
}

void
storage_init(struct admit *the_admit)
{
	admit = the_admit;
}
