/*
 * A held packet is traced before it is counted, and so before its row is
 * known. The answer stays here until the kernel's sample of it comes.
 */
#include <event2/event.h>

#include "auditd/actors.h"
#include "auditd/publish.h"
#include "auditd/trace.h"
#include "common/role.h"

#define TRACES_MAX 512
/* How long the probe may search. */
#define SEARCH_MS 500
/* A probe that takes this long is not watching for drift either. */
#define STALL_MS 20000
#define PULSE_MS 5000
/* For what nobody holds: in all, and to one destination. */
#define UNHELD_RATE  10
#define UNHELD_BURST 64
#define REPEAT_MS    250

static struct trace {
	struct msg_find_actor find;
	struct attempt attempt;
	struct actor actor;
	uint64_t hold;
	enum role holder;
	bool has_attempt;
	bool pending;
	bool shares; /* the search that another has begun for its socket */
} traces[TRACES_MAX];

static struct event *stall, *pulse;
static uint64_t next_id;
static size_t ntraces, npending;
static bool probe_is_down;

static void
release(enum role holder, uint64_t hold)
{
	if (hold != 0)
		chan_offer(self.peers[holder].chan, MSG_RELEASE,
		    &(struct msg_release){ hold }, sizeof(struct msg_release));
}

static void
count_if_whole(const struct trace *t)
{
	if (t->has_attempt && !t->pending && t->actor.kind != ACTOR_UNKNOWN) {
		actors_count(&t->attempt, &t->actor);
		publish_news();
	}
}

static void
finish(struct trace *t)
{
	release(t->holder, t->hold);
	t->pending = false;
	count_if_whole(t);
	if (--npending == 0)
		event_del(stall);
	else
		role_timer_set(stall, STALL_MS);
}

static bool
waits_for(const struct trace *t, const struct five_tuple *tuple)
{
	return t->pending && memcmp(&t->find.tuple, tuple, sizeof(*tuple)) == 0;
}

static bool
is_sought(const struct five_tuple *tuple)
{
	for (const struct trace *t = traces; t < &traces[ntraces]; t++) {
		if (waits_for(t, tuple))
			return true;
	}
	return false;
}

static void
ask(const struct trace *t)
{
	if (!t->shares)
		chan_send(self.peers[ROLE_PROBE].chan, MSG_FIND_ACTOR, &t->find,
		    sizeof(t->find));
}

/* `attempt` may be NULL, and `hold` 0. */
static void
begin(const struct five_tuple *tuple, const struct attempt *attempt,
    enum role holder, uint64_t hold)
{
	struct trace *t = &traces[next_id % TRACES_MAX];

	if (probe_is_down || t->pending) {
		release(holder, hold);
		return;
	}
	*t =
	    (struct trace){ .find = { next_id++, now_ms() + SEARCH_MS, *tuple },
		    .hold = hold,
		    .holder = holder,
		    .has_attempt = attempt != NULL,
		    .pending = true,
		    .shares = is_sought(tuple) };
	if (attempt != NULL)
		t->attempt = *attempt;
	ntraces = MIN(next_id, TRACES_MAX);
	npending++;
	role_timer_soon(stall, STALL_MS);
	ask(t);
}

static void
trace_attempt(const struct attempt *attempt, const struct five_tuple *tuple)
{
	static struct rate rate;
	uint64_t lately = now_ms() + SEARCH_MS - REPEAT_MS;
	bool repeat = false;

	for (struct trace *t = traces; t < &traces[ntraces]; t++) {
		if (!t->has_attempt &&
		    memcmp(&t->find.tuple, tuple, sizeof(*tuple)) == 0) {
			t->attempt = *attempt;
			t->has_attempt = true;
			count_if_whole(t);
			return;
		}
		repeat |= t->has_attempt && t->find.deadline > lately &&
		    attempt_compare(&t->attempt, attempt) == 0;
	}
	if (tuple->source_port != 0 && !repeat &&
	    rate_allows(&rate, UNHELD_RATE, UNHELD_BURST))
		begin(tuple, attempt, ROLES, 0);
}

void
trace_ends(const struct five_tuple *tuple)
{
	static struct rate rate;

	if (rate_allows(&rate, UNHELD_RATE, UNHELD_BURST))
		begin(tuple, NULL, ROLES, 0);
}

void
trace_flow(const struct attempt *attempt, const struct five_tuple *tuple,
    uint64_t hold)
{
	if (hold != 0)
		begin(tuple, attempt, ROLE_FLOWD, hold);
	else
		trace_attempt(attempt, tuple);
}

bool
trace_on_query(const struct message *m)
{
	const struct msg_query_seen *msg = m->body;
	struct attempt attempt = { .name = msg->name, .verdict = msg->verdict };

	if (msg->verdict >= VERDICTS || !name_valid(&msg->name) ||
	    !address_valid(&msg->tuple.source))
		return false;
	begin(&msg->tuple, &attempt, ROLE_DNSD, msg->hold);
	return true;
}

bool
trace_on_packet(const struct message *m)
{
	const struct msg_packet_held *msg = m->body;
	struct cursor header;
	struct five_tuple tuple;

	if (msg->size > sizeof(msg->header))
		return false;
	header = cursor_over(msg->header, msg->size);
	if (five_tuple_read(&header, &tuple))
		begin(&tuple, NULL, ROLE_FWD, msg->hold);
	else
		release(ROLE_FWD, msg->hold);
	return true;
}

static bool
on_actor(const struct message *m)
{
	const struct msg_actor *msg = m->body;
	const struct trace *asked = &traces[msg->id % TRACES_MAX];

	if (!actor_valid(&msg->actor) || !asked->pending ||
	    asked->find.id != msg->id)
		return false;
	for (struct trace *t = traces; t < &traces[ntraces]; t++) {
		if (waits_for(t, &asked->find.tuple)) {
			t->actor = msg->actor;
			finish(t);
		}
	}
	return true;
}

/* A command does not wait for the probe to start, but its refusals may. */
static void
probe_up(void)
{
	probe_is_down = false;
	for (struct trace *t = traces; t < &traces[ntraces]; t++) {
		if (t->pending)
			ask(t);
	}
}

static void
probe_down(void)
{
	probe_is_down = true;
	for (struct trace *t = traces; t < &traces[ntraces]; t++) {
		if (t->pending)
			finish(t);
	}
}

static void
on_stall(int fd, short what, void *arg)
{
	finding_send(self.monitor, self.plan->scope == SCOPE_MACHINE,
	    CONTROL_NONE, "probe_stalled",
	    "the probe has not answered for %d seconds", STALL_MS / 1000);
}

/* A question about no socket, so that a stall shows on a quiet machine too. */
static void
on_pulse(int fd, short what, void *arg)
{
	if (npending == 0)
		begin(&(struct five_tuple){ .source.family = AF_INET }, NULL,
		    ROLES, 0);
	role_timer_set(pulse, PULSE_MS);
}

static const struct chan_row from_probe[] = {
	{ MSG_ACTOR, sizeof(struct msg_actor), PHASE_RUN, 0, on_actor },
	{ 0 },
};

void
trace_init(void)
{
	self.peers[ROLE_PROBE] = (struct peer){ .table = from_probe,
		.up = probe_up,
		.down = probe_down };
	stall = role_timer(on_stall, NULL);
	pulse = role_timer(on_pulse, NULL);
	if (self.plan->scope == SCOPE_MACHINE)
		role_timer_set(pulse, PULSE_MS);
}
