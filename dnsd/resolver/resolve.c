#include <arpa/nameser.h>
#include <stdlib.h>
#include <string.h>

#include "common/policy/resolv_conf.h"
#include "common/role.h"
#include "dnsd/resolver/received.h"
#include "dnsd/resolver/resolve.h"
#include "dnsd/resolver/storage.h"
#include "proto/firewall.h"

struct resolution {
	struct question question; /* the one in progress */
	struct dns_server server;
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

/* True for systemd-resolved and for dnsd, which can name any server. */
static bool
is_relay(const struct dns_server *server)
{
	struct address address = address_unmapped(&server->address);

	return address_compare(&address, &RESOLVED_STUB) == 0 ||
	    address_within(&address, &STUB_NETWORK, STUB_PREFIX);
}

/*
 * Returns false if a relay's reply has a record that no server has sent, and
 * remembers the records in any other reply.
 */
static bool
check_source(const struct resolution *r, const struct chain *chain,
    const struct msg_answer *answer)
{
	if (!self.plan->resolved.is_upstream || self.plan->mode != MODE_BLOCK ||
	    !chain->sound)
		return true;
	if (is_relay(&r->server))
		return received_has(&r->question.name, answer,
		    &self.plan->hosts, now_ms());
	received_add(&r->question.name, answer, now_ms());
	return true;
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

	/*
	 * systemd-resolved may be stopped. It also fails if it insists on
	 * DNSSEC or TLS, because block mode answers its queries without them.
	 */
	if (chain == NULL ? is_relay(&r->server) :
			    !check_source(r, chain, answer)) {
		r->server = (struct dns_server){ 0 };
		upstream_ask(&r->question, &r->server, on_reply, r);
		return;
	}
	if (chain != NULL && r->section != NULL)
		chain = chain_join(&joined, answer, &r->so_far, chain) ?
		    &joined :
		    NULL;
	if (partial && chain != NULL && chain->sound) {
		r->question.name = answer->aliases[answer->naliases - 1];
		save(r, chain);
		upstream_ask(&r->question, &r->server, on_reply, r);
		return;
	}
	r->done(r->arg, chain, chain != NULL ? answer : NULL);
	free(r->section);
	free(r);
}

/*
 * For a single label, systemd-resolved would try LLMNR, which the firewall
 * refuses. dnsd would refuse its query for a storage account that only the
 * runner may look up.
 */
static bool
is_for_resolved(const struct name *name)
{
	return self.plan->resolved.is_upstream && name_labels(name) > 1 &&
	    !storage_needs_auth(name);
}

void
resolve(const struct question *q, const struct dns_server *server,
    upstream_fn *done, void *arg)
{
	struct resolution *r = xcalloc(1, sizeof(*r));

	r->question = *q;
	r->server = *server;
	if (server->address.family == 0 && is_for_resolved(&q->name))
		r->server.address = RESOLVED_STUB;
	r->done = done;
	r->arg = arg;
	upstream_ask(q, &r->server, on_reply, r);
}
