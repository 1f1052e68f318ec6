/*
 * picket-resolver is the only process that reaches the upstream. It checks
 * each name again, and turns a sound answer into a request to fwd.
 */
#include <arpa/nameser.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/confine.h"
#include "dnsd/resolver/chain.h"
#include "dnsd/resolver/gate.h"
#include "dnsd/resolver/roam.h"
#include "dnsd/resolver/upstream.h"
#include "proto/ask.h"
#include "common/role.h"

/* A name that is missing now may be one that the job is about to create. */
#define NO_NAME_SECONDS 2
#define NO_DATA_SECONDS 30

/* Until then, the start of the other roles needs the CPUs more. */
#define WARM_AFTER_MS 5

static const struct permit permits[] = {
	/* libunbound's sockets. The firewall says where they may lead. */
	PERMIT_IF(socket, { 0, SCMP_CMP_EQ, AF_INET, 0 }),
	PERMIT_IF(socket, { 0, SCMP_CMP_EQ, AF_INET6, 0 }),
	PERMIT(bind),
	PERMIT(connect),
	PERMIT(fcntl),
	PERMIT(getsockopt),
	PERMIT(setsockopt),
	PERMIT(sendto),
	PERMIT(recvfrom),
	PERMIT(writev),
	/* Its own choice of CPU. */
	PERMIT_IF(sched_getaffinity, { 0, SCMP_CMP_EQ, 0, 0 }),
	PERMIT_IF(sched_setaffinity, { 0, SCMP_CMP_EQ, 0, 0 }),
	/* A libunbound that is built on OpenSSL looks for openssl.cnf. */
	PERMIT_FAIL(openat, ENOENT),
};

struct job {
	uint64_t id;
	struct question question;
	struct admission admission;
};

static struct peer peers[ROLES];
static struct admit *admit;

static void
send_result(const struct job *job, int rcode, uint16_t nrecords,
    uint8_t cache_seconds)
{
	struct msg_result msg = { .id = job->id,
		.nrecords = nrecords,
		.rcode = rcode,
		.cache_seconds = cache_seconds };

	chan_send(peers[ROLE_DNSD].chan, MSG_RESULT, &msg, sizeof(msg));
}

static void
send_records(const struct job *job, const struct chain *chain)
{
	struct cursor rest = chain->section;

	while (cursor_left(&rest) > 0) {
		struct msg_records msg = { .id = job->id };

		msg.size = MIN(cursor_left(&rest), sizeof(msg.bytes));
		cursor_copy(&rest, msg.bytes, msg.size);
		chan_send(peers[ROLE_DNSD].chan, MSG_RECORDS, &msg,
		    sizeof(msg));
	}
	send_result(job, chain->rcode, chain->nrecords, 0);
}

static void
send_empty(const struct job *job, const struct chain *chain)
{
	uint32_t most = chain->rcode == ns_r_nxdomain ? NO_NAME_SECONDS :
							NO_DATA_SECONDS;

	send_result(job, chain->rcode, 0,
	    MIN(most, MIN(chain->ttl, chain->negative_ttl)));
}

/* What hangs from an alias lives no longer than the alias. */
static uint64_t
expiry(const struct job *job, uint32_t ttl, uint64_t now)
{
	uint64_t life = MIN(UINT64_C(1000) * ttl, TTL_MAX_MS);

	return MAX(now + TTL_MIN_MS, MIN(now + life, job->admission.expires));
}

static bool
all_grantable(const struct msg_answer *answer)
{
	for (size_t i = 0; i < answer->naddresses; i++) {
		struct address address = address_from_bytes(answer->family,
		    answer->addresses[i]);

		if (!address_is_grantable(&address))
			return false;
	}
	return true;
}

static void
send_grant(const struct job *job, const struct chain *chain,
    struct msg_answer *answer)
{
	uint64_t now = now_ms();

	if (peers[ROLE_FWD].chan == NULL) {
		send_result(job, ns_r_servfail, 0, 0);
		return;
	}
	answer->id = job->id;
	answer->name = job->question.name;
	answer->rules = job->admission.rules;
	answer->expires = expiry(job, chain->ttl, now);
	answer->chain_expires = expiry(job, chain->alias_ttl, now);
	chan_send(peers[ROLE_FWD].chan, MSG_GRANT, answer, sizeof(*answer));
	for (size_t i = 0; i < answer->naliases; i++)
		admit_alias(admit, &job->question.name, &answer->aliases[i],
		    now, answer->chain_expires);
}

static void
on_reply(void *arg, const void *packet, size_t size)
{
	struct job *job = arg;
	struct msg_answer answer = { 0 };
	struct chain chain;
	bool readable = packet != NULL &&
	    chain_read(&chain, &answer, packet, size) &&
	    question_compare(&chain.question, &job->question) == 0 &&
	    (chain.rcode == ns_r_noerror || chain.rcode == ns_r_nxdomain);
	bool sound = readable && chain.sound && all_grantable(&answer) &&
	    !gate_is_bypassed(&answer);

	if (sound && answer.naddresses > 0)
		send_grant(job, &chain, &answer);
	else if (self.plan->mode == MODE_AUDIT ?
		readable && chain.nrecords > 0 :
		sound && chain.nfound > 0)
		send_records(job, &chain);
	else if (sound)
		send_empty(job, &chain);
	else
		send_result(job, ns_r_servfail, 0, 0);
	free(job);
}

static bool
on_ask(const struct message *m)
{
	const struct msg_resolve *msg = m->body;
	struct job *job;
	bool allowed;

	if (!name_valid(&msg->question.name))
		return false;
	/* If the user has approved this name, askd told us before dnsd. */
	chan_drain(peers[ROLE_ASKD].chan);
	job = xcalloc(1, sizeof(*job));
	job->id = msg->id;
	job->question = msg->question;
	/* dnsd answers these two itself, so they are charged to no budget. */
	allowed = job->question.type != TYPE_HTTPS &&
	    job->question.type != TYPE_SVCB &&
	    admit_question(admit, &job->question, now_ms(), &job->admission) ==
		VERDICT_ALLOWED;
	if (allowed || self.plan->mode == MODE_AUDIT) {
		upstream_ask(&job->question, on_reply, job);
	} else {
		send_result(job, ns_r_refused, 0, 0);
		free(job);
	}
	return true;
}

static bool
on_settled(const struct message *m)
{
	const struct msg_ask_host_reply *msg = m->body;

	if (!name_valid(&msg->name))
		return false;
	matcher_set_reply(admit_matcher(admit), &msg->name, msg->approved);
	return true;
}

static void
on_started(int fd, short what, void *arg)
{
	upstream_warm();
}

static bool
on_start(const struct message *m)
{
	role_ready();
	role_timer_set(role_timer(on_started, NULL), WARM_AFTER_MS);
	return true;
}

static const struct chan_row from_monitor[] = {
	{ MSG_PEER, sizeof(struct msg_peer), PHASE_ANY, CHAN_FD,
	    role_take_peer },
	{ MSG_START, 0, PHASE_SETUP, CHAN_ONCE, on_start },
	{ MSG_STOP, 0, PHASE_ANY, CHAN_ONCE, role_on_stop },
	{ 0 },
};

static const struct chan_row from_dnsd[] = {
	{ MSG_RESOLVE, sizeof(struct msg_resolve), PHASE_RUN, 0, on_ask },
	{ MSG_STORAGE_AUTH, sizeof(struct msg_storage_auth), PHASE_RUN, 0,
	    gate_on_vouch },
	{ 0 },
};

static const struct chan_row from_askd[] = {
	{ MSG_ASK_HOST_REPLY, sizeof(struct msg_ask_host_reply), PHASE_RUN, 0,
	    on_settled },
	{ 0 },
};

int
main(void)
{
	struct admit_state *state;

	peers[ROLE_DNSD].table = from_dnsd;
	peers[ROLE_FWD].table = role_no_messages;
	peers[ROLE_ASKD].table = from_askd;
	role_init(from_monitor, peers);
	state = role_state(sizeof(*state));
	upstream_init();
	roam_init();
	confine(&(struct confinement){ .uid = ROLE_UID(ROLE_RESOLVER),
	    .jail = FD_JAIL,
	    .max_files = UPSTREAM_FILES,
	    .max_memory = 256 << 20,
	    /* Our tidying up can wait until the answer has left. */
	    .slice_us = 3 * SLICE_URGENT_US,
	    .permits = permits,
	    .npermits = nitems(permits) });
	admit = admit_new(self.plan, state);
	gate_init(admit);
	role_loop();
}
