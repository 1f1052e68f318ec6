#include "common/role.h"
#include "dnsd/resolver/origins.h"

/* Aliases that share a slot evict each other. */
static struct slot {
	struct name alias;
	struct name origin;
} slots[4096];

static struct slot *
slot_of(const struct name *alias)
{
	return &slots[name_hash(alias) % nitems(slots)];
}

void
origins_add(const struct name *origin, const struct msg_answer *answer)
{
	for (size_t i = 0; i < answer->naliases; i++) {
		const struct name *alias = &answer->aliases[i];

		*slot_of(alias) = (struct slot){ *alias, *origin };
		chan_send(self.peers[ROLE_DNSD].chan, MSG_DNS_ALIAS, alias,
		    sizeof(*alias));
	}
}

bool
origins_find(const struct name *alias, struct name *origin)
{
	const struct slot *slot = slot_of(alias);

	*origin = slot->origin;
	return name_compare(&slot->alias, alias) == 0;
}
