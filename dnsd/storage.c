/*
 * Each query for a storage account waits for word of who sent it, before the
 * cache is so much as looked at.
 */
#include <event2/event.h>

#include "dnsd/dnsd.h"
#include "proto/storage.h"

#define WAITING_MAX 64

static struct waiting {
	struct request request;
	struct msg_storage_auth vouch; /* its id is 0 if the place is free */
	struct event *timer;
} all_waiting[WAITING_MAX];

static void
serve_vouched(const struct request *r, const struct msg_storage_auth *vouch)
{
	enum verdict verdict = VERDICT_STORAGE;

	if (storage_auth_allows(vouch))
		verdict = VERDICT_ALLOWED;
	else if (vouch->caller == CALLER_OVER_BUDGET)
		verdict = VERDICT_STORAGE_BUDGET;
	else if (vouch->caller == CALLER_UNKNOWN)
		chan_offer(self.peers[ROLE_AUDITD].chan, MSG_STORAGE_AUTH_SEEN,
		    vouch, sizeof(*vouch));
	serve_verdict(r, verdict, now_ms());
}

static void
finish(struct waiting *w, const struct msg_storage_auth *vouch)
{
	event_del(w->timer);
	serve_vouched(&w->request, vouch);
	request_release(&w->request);
	w->vouch.find.id = 0;
}

static void
on_no_word(int fd, short what, void *arg)
{
	struct waiting *w = arg;

	finish(w, &w->vouch);
}

void
storage_serve(const struct request *r, uint64_t now)
{
	static uint64_t count;
	/* Word for our earlier life must not find a taker. */
	struct msg_storage_auth vouch = { .find.id = (now << 20) + ++count,
		.find.tuple = request_tuple(r),
		.name = r->query.question.name };
	struct waiting *w = all_waiting;

	while (w < &all_waiting[WAITING_MAX] && w->vouch.find.id != 0)
		w++;
	if (w == &all_waiting[WAITING_MAX] ||
	    !chan_offer(self.peers[ROLE_RESOLVER].chan, MSG_STORAGE_AUTH,
		&vouch, sizeof(vouch))) {
		serve_vouched(r, &vouch);
		return;
	}
	request_hold(r);
	w->request = *r;
	w->vouch = vouch;
	if (w->timer == NULL)
		w->timer = role_timer(on_no_word, w);
	role_timer_set(w->timer, STORAGE_AUTH_MS + STORAGE_AUTH_MS / 2);
}

bool
storage_on_vouch(const struct message *m)
{
	const struct msg_storage_auth *vouch = m->body;

	if (!storage_auth_valid(vouch) || vouch->find.id == 0)
		return false;
	if (vouch->opened)
		chan_send(self.peers[ROLE_AUDITD].chan, MSG_STORAGE_AUTH_SEEN,
		    vouch, sizeof(*vouch));
	for (size_t i = 0; i < WAITING_MAX; i++) {
		if (all_waiting[i].vouch.find.id == vouch->find.id)
			finish(&all_waiting[i], vouch);
	}
	return true;
}
