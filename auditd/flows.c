/*
 * An address may serve many names. In audit mode a refused SYN goes on, so we
 * can wait for the name that its client then asks for. Either may reach us
 * first.
 */
#include "auditd/book.h"
#include "auditd/flows.h"
#include "auditd/publish.h"
#include "auditd/trace.h"
#include "auditd/usage.h"
#include "proto/flow.h"
#include "common/role.h"

#define HALVES_MAX  1024
#define PATIENCE_MS 2000

/* A sample that waits for its name, or a name for its sample. */
static struct half {
	struct five_tuple tuple;
	struct name name;  /* in a sample, the likeliest by DNS */
	uint64_t deadline; /* 0 once it is dealt with */
	bool is_sample;
} halves[HALVES_MAX];

/* These only grow; a half's place is its number modulo HALVES_MAX. */
static size_t oldest, next;
static struct event *timer;

static struct attempt
attempt_at(const struct five_tuple *tuple, const struct name *name,
    enum verdict verdict)
{
	struct attempt attempt = { .name = *name,
		.verdict = verdict,
		.activity = ACTIVITY_CONNECTION,
		.protocol = tuple->protocol,
		.number = tuple->port };

	if (name->len == 0 || verdict == VERDICT_WRONG_NAME)
		attempt.address = tuple->destination;
	return attempt;
}

static void
count_refusal(const struct attempt *attempt, const struct five_tuple *tuple,
    uint64_t hold)
{
	if (evidence_count(attempt, 1) == NULL)
		evidence->unretained_samples++;
	trace_flow(attempt, tuple, hold);
	publish_news();
}

static void
count_sample(const struct five_tuple *tuple, const struct name *name)
{
	struct attempt attempt = attempt_at(tuple, name, VERDICT_POLICY);

	if (flow_is_checked(self.plan, tuple->protocol, tuple->port))
		usage_note_name(&attempt);
	count_refusal(&attempt, tuple, 0);
}

static void
give_up_oldest(void)
{
	const struct half *h = &halves[oldest++ % HALVES_MAX];

	if (h->deadline != 0 && h->is_sample)
		count_sample(&h->tuple, &h->name);
}

static void
on_timer(int fd, short what, void *arg)
{
	uint64_t now = now_ms();

	while (oldest < next && halves[oldest % HALVES_MAX].deadline <= now)
		give_up_oldest();
	if (oldest < next)
		role_timer_set(timer,
		    halves[oldest % HALVES_MAX].deadline - now);
}

static void
pair(struct half half)
{
	for (size_t i = next; i-- > oldest;) {
		struct half *h = &halves[i % HALVES_MAX];

		if (h->deadline != 0 && h->is_sample != half.is_sample &&
		    memcmp(&h->tuple, &half.tuple, sizeof(half.tuple)) == 0) {
			h->deadline = 0;
			/* Without a name, only its address can allow it. */
			count_sample(&half.tuple,
			    half.is_sample ? &h->name : &half.name);
			return;
		}
	}
	if (next - oldest == HALVES_MAX)
		give_up_oldest();
	half.deadline = now_ms() + PATIENCE_MS;
	halves[next++ % HALVES_MAX] = half;
	role_timer_soon(timer, PATIENCE_MS);
}

void
flows_sample(const struct five_tuple *tuple)
{
	struct half half = { .tuple = *tuple, .is_sample = true };

	evidence->samples++;
	book_find(&tuple->destination, &half.name);
	if (self.plan->mode == MODE_AUDIT &&
	    flow_is_checked(self.plan, tuple->protocol, tuple->port)) {
		trace_ends(tuple);
		pair(half);
	} else {
		count_sample(tuple, &half.name);
	}
}

void
flows_finish(void)
{
	while (oldest < next)
		give_up_oldest();
}

static bool
on_seen(const struct message *m)
{
	static const struct name none;
	const struct msg_flow_seen *msg = m->body;
	struct attempt attempt;

	if (msg->verdict == VERDICT_ALLOWED || msg->verdict >= VERDICTS ||
	    !five_tuple_valid(&msg->tuple) ||
	    (!name_valid(&msg->name) &&
		memcmp(&msg->name, &none, sizeof(none)) != 0))
		return false;
	attempt = attempt_at(&msg->tuple, &msg->name, msg->verdict);
	usage_note_name(&attempt);
	if (msg->verdict == VERDICT_POLICY)
		pair((struct half){ .tuple = msg->tuple, .name = msg->name });
	else
		count_refusal(&attempt, &msg->tuple, msg->hold);
	return true;
}

static bool
on_counts(const struct message *m)
{
	const struct msg_flow_counts *msg = m->body;

	if (msg->count > nitems(msg->names))
		return false;
	evidence->unretained[VERDICT_ALLOWED] += msg->lost_allowed;
	evidence->unretained_samples += msg->lost_refused;
	for (const struct flow_count *c = msg->names;
	     c < &msg->names[msg->count]; c++) {
		struct five_tuple tuple = { .protocol = IPPROTO_TCP,
			.port = c->port };
		struct attempt attempt = attempt_at(&tuple, &c->name,
		    VERDICT_ALLOWED);

		if (!name_valid(&c->name))
			return false;
		usage_note_name(&attempt);
		if (evidence_count(&attempt, c->count) == NULL)
			evidence->unretained[VERDICT_ALLOWED] += c->count;
	}
	publish_news();
	return true;
}

static const struct chan_row from_flowd[] = {
	{ MSG_FLOW_SEEN, sizeof(struct msg_flow_seen), PHASE_RUN, 0, on_seen },
	{ MSG_FLOW_COUNTS, sizeof(struct msg_flow_counts), PHASE_RUN, 0,
	    on_counts },
	{ 0 },
};

void
flows_init(void)
{
	self.peers[ROLE_FLOWD].table = from_flowd;
	timer = role_timer(on_timer, NULL);
}
