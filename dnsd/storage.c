#include <arpa/nameser.h>
#include <event2/event.h>

#include "common/role.h"
#include "common/policy/storage.h"
#include "dnsd/policy.h"
#include "dnsd/storage.h"
#include "proto/storage.h"

#define WAITING_MAX 64

static struct waiting {
	struct request request;
	struct msg_storage_auth auth; /* its id is 0 if the slot is free */
	verdict_fn *then;
	struct event *timer;
} all_waiting[WAITING_MAX];

/* Set once auditd knows that a step has asked for an account. */
static bool step_is_reported;

bool
storage_needs_sender(const struct question *q, enum verdict verdict)
{
	static const struct rule *rule;
	static bool is_searched;

	if (!is_searched)
		rule = storage_rule(self.plan);
	is_searched = true;
	if (q->type != ns_t_a && q->type != ns_t_aaaa)
		return false;
	return verdict == VERDICT_STORAGE ||
	    (verdict == VERDICT_ALLOWED && self.plan->scope == SCOPE_MACHINE &&
		!self.plan->runner.allow_artifacts && !step_is_reported &&
		storage_is_account(rule, &q->name));
}

static bool
report(const struct msg_storage_auth *auth)
{
	return chan_offer(self.peers[ROLE_AUDITD].chan, MSG_STORAGE_AUTH_SEEN,
	    auth, sizeof(*auth));
}

/* Also reports a step's query, and a refusal whose sender was not found. */
static enum verdict
decide(const struct msg_storage_auth *auth)
{
	if (auth->caller == CALLER_STEP && !auth->opened && !step_is_reported)
		step_is_reported = report(auth);
	if (storage_auth_allows(self.plan, auth) ||
	    !matcher_find(admit_matcher(admit), &auth->name, NULL)
		 .needs_storage_auth)
		return VERDICT_ALLOWED;
	if (auth->caller == CALLER_UNKNOWN)
		report(auth);
	return auth->caller == CALLER_OVER_BUDGET ? VERDICT_STORAGE_BUDGET :
						    VERDICT_STORAGE;
}

static void
finish(struct waiting *w, const struct msg_storage_auth *auth)
{
	event_del(w->timer);
	w->then(&w->request, decide(auth), now_ms());
	request_unref(&w->request);
	w->auth.find.id = 0;
}

static void
on_timeout(int fd, short what, void *arg)
{
	struct waiting *w = arg;

	finish(w, &w->auth);
}

void
storage_authorise(const struct request *r, uint64_t now, verdict_fn *then)
{
	static uint64_t count;
	/* With the clock in the id, no reply to a previous dnsd matches. */
	struct msg_storage_auth auth = { .find.id = (now << 20) + ++count,
		.find.tuple = request_tuple(r),
		.name = r->query.question.name };
	struct waiting *w = all_waiting;

	while (w < &all_waiting[WAITING_MAX] && w->auth.find.id != 0)
		w++;
	if (w == &all_waiting[WAITING_MAX] ||
	    !chan_offer(self.peers[ROLE_RESOLVER].chan, MSG_STORAGE_AUTH, &auth,
		sizeof(auth))) {
		then(r, decide(&auth), now);
		return;
	}
	request_ref(r);
	w->request = *r;
	w->auth = auth;
	w->then = then;
	if (w->timer == NULL)
		w->timer = role_timer(on_timeout, w);
	role_timer_set(w->timer, STORAGE_AUTH_MS + STORAGE_AUTH_MS / 2);
}

bool
storage_on_reply(const struct message *m)
{
	const struct msg_storage_auth *auth = m->body;

	if (!storage_auth_valid(auth) || auth->find.id == 0)
		return false;
	if (auth->opened)
		chan_send(self.peers[ROLE_AUDITD].chan, MSG_STORAGE_AUTH_SEEN,
		    auth, sizeof(*auth));
	for (size_t i = 0; i < WAITING_MAX; i++) {
		if (all_waiting[i].auth.find.id == auth->find.id)
			finish(&all_waiting[i], auth);
	}
	return true;
}
