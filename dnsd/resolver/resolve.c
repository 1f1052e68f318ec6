#include <arpa/nameser.h>
#include <stdlib.h>
#include <string.h>

#include "dnsd/resolver/resolve.h"

struct resolution {
	upstream_fn *done;
	void *arg;
	struct chain so_far;
	uint8_t *section; /* the bytes of so_far.section; NULL at first */
};

/*
 * True if the reply ends at an alias, and has neither its records nor the SOA
 * that says there are none. For CNAME and ANY, the alias is itself the answer.
 */
static bool
is_partial(const struct chain *chain, const struct msg_answer *answer)
{
	return chain->sound && chain->rcode == ns_r_noerror &&
	    answer->naliases > 0 && chain->nfound == 0 &&
	    chain->negative_ttl == 0 && chain->question.type != ns_t_cname &&
	    chain->question.type != ns_t_any;
}

static void
save(struct resolution *r, const struct chain *chain)
{
	size_t size = chain->section.size;

	r->section = xreallocarray(r->section, size, 1);
	memcpy(r->section, chain->section.data, size);
	r->so_far = (struct chain){ .question = chain->question,
		.section = cursor_over(r->section, size),
		.nrecords = chain->nrecords };
}

/*
 * Each further question follows a reply that added an alias. The joined chain
 * is unsound past CHAIN_MAX aliases or with a cycle, which ends the asking.
 */
static void
on_reply(void *arg, const struct chain *chain, struct msg_answer *answer)
{
	struct resolution *r = arg;
	bool partial = chain != NULL && is_partial(chain, answer);
	struct chain joined;

	if (chain != NULL && r->section != NULL)
		chain = chain_join(&joined, answer, &r->so_far, chain) ?
		    &joined :
		    NULL;
	if (partial && chain != NULL && chain->sound) {
		struct question next = { answer->aliases[answer->naliases - 1],
			chain->question.type };

		save(r, chain);
		upstream_ask(&next, on_reply, r);
		return;
	}
	r->done(r->arg, chain, chain != NULL ? answer : NULL);
	free(r->section);
	free(r);
}

void
resolve(const struct question *q, upstream_fn *done, void *arg)
{
	struct resolution *r = xcalloc(1, sizeof(*r));

	r->done = done;
	r->arg = arg;
	upstream_ask(q, on_reply, r);
}
