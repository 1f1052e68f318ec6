/*
 * Tracks each connection until the server has acknowledged its head. The server
 * must be able to reassemble only bytes that were checked, so segments are
 * accepted in order, and a retransmission must have the same bytes.
 */
#include <netinet/tcp.h>

#include <bsd/sys/queue.h>
#include <stdlib.h>
#include <string.h>

#include "common/hold.h"
#include "common/role.h"
#include "common/tree.h"
#include "flowd/check.h"
#include "flowd/flow.h"
#include "flowd/parse.h"
#include "flowd/report.h"
#include "flowd/verdicts.h"

#define FLOWS_MAX 4096
/* The most segments that are buffered for one connection, and for all. */
#define BUFFERED_EACH 32
#define BUFFERED_MAX  (QUEUED_MAX / 3)

/*
 * When the table is full, the oldest connection of the first stage that has any
 * is evicted.
 */
enum stage {
	STAGE_OPEN,    /* done; packets queued before the mark may come */
	STAGE_REFUSED, /* each further segment gets a reset */
	STAGE_SILENT,  /* the client has sent no data */
	STAGE_ACKED,   /* the server has acknowledged the head */
	STAGE_ALLOWED, /* allowed, but the server may not have the head yet */
	/* Connections in the next two stages are never evicted. */
	STAGE_READING,
	STAGE_HELD, /* the reset is held until the process is found */
	STAGES,
};

static const uint64_t lifetimes_ms[STAGES] = {
	[STAGE_OPEN] = 10000,
	[STAGE_REFUSED] = 120000,
	[STAGE_SILENT] = 300000,
	[STAGE_ACKED] = 1000,
	[STAGE_ALLOWED] = 120000,
	[STAGE_READING] = 10000,
};

struct buffered {
	TAILQ_ENTRY(buffered) entry;
	struct segment segment;
	uint8_t bytes[];
};

/* A connection under check. Offsets into its stream count from `start`. */
struct flow {
	struct five_tuple tuple;
	RB_ENTRY(flow) node;
	TAILQ_ENTRY(flow) entry;
	TAILQ_HEAD(, buffered) buffered;
	enum stage stage;
	uint64_t deadline;
	uint64_t hold; /* for MSG_RELEASE */
	uint8_t *head;
	size_t size;
	size_t nbuffered;
	int64_t sent;	    /* the end of what may have reached the server */
	int64_t marked_ack; /* see accept_segment() */
	uint32_t start;
	bool syn_acked;	   /* the server has acknowledged `start` */
	bool syn_had_data; /* a SYN with data was accepted */
};

static int
flow_compare(const struct flow *a, const struct flow *b)
{
	return memcmp(&a->tuple, &b->tuple, sizeof(a->tuple));
}

static RB_HEAD(flows, flow) flows;
RB_GENERATE_STATIC(flows, flow, node, flow_compare)

static TAILQ_HEAD(, flow) stages[STAGES];
static struct event *timers[STAGES];
static size_t nflows, nbuffered;

static bool
auditing(void)
{
	return self.plan->mode == MODE_AUDIT;
}

static void
enter_stage(struct flow *f, enum stage stage)
{
	f->stage = stage;
	f->deadline = now_ms() + lifetimes_ms[stage];
	TAILQ_INSERT_TAIL(&stages[stage], f, entry);
	/* STAGE_HELD needs no timer, because hold.c ends the hold. */
	if (stage != STAGE_HELD)
		role_timer_soon(timers[stage], lifetimes_ms[stage]);
}

static void
move(struct flow *f, enum stage stage)
{
	TAILQ_REMOVE(&stages[f->stage], f, entry);
	enter_stage(f, stage);
}

/*
 * Copies a segment into the buffer, in sequence order. Returns false if the
 * buffer is full.
 */
static bool
buffer_segment(struct flow *f, const struct segment *s)
{
	struct cursor payload = s->payload;
	struct buffered *b, *later;

	if (f->nbuffered == BUFFERED_EACH || nbuffered == BUFFERED_MAX)
		return false;
	b = xcalloc(1, sizeof(*b) + payload.size);
	b->segment = *s;
	b->segment.payload = cursor_over(b->bytes, payload.size);
	cursor_copy(&payload, b->bytes, payload.size);
	TAILQ_FOREACH(later, &f->buffered, entry) {
		if ((int32_t)(later->segment.seq - s->seq) > 0)
			break;
	}
	if (later != NULL)
		TAILQ_INSERT_BEFORE(later, b, entry);
	else
		TAILQ_INSERT_TAIL(&f->buffered, b, entry);
	f->nbuffered++;
	nbuffered++;
	return true;
}

/* Removes the first buffered segment, which the caller must free. */
static struct buffered *
unbuffer_first(struct flow *f)
{
	struct buffered *b = TAILQ_FIRST(&f->buffered);

	TAILQ_REMOVE(&f->buffered, b, entry);
	f->nbuffered--;
	nbuffered--;
	return b;
}

static void
clear_buffers(struct flow *f)
{
	hold_cancel(f->hold);
	f->hold = 0;
	while (f->nbuffered > 0) {
		struct buffered *b = unbuffer_first(f);

		verdicts_add_packet(&b->segment, QUEUE_RESET, 0);
		free(b);
	}
	free(f->head);
	f->head = NULL;
	f->size = 0;
}

static void
discard(struct flow *f)
{
	clear_buffers(f);
	TAILQ_REMOVE(&stages[f->stage], f, entry);
	RB_REMOVE(flows, &flows, f);
	nflows--;
	free(f);
}

/*
 * Adds a connection, and evicts another if need be. Returns NULL if none can be
 * evicted.
 */
static struct flow *
create(const struct five_tuple *tuple, uint32_t start)
{
	struct flow *f;

	for (size_t i = 0; nflows == FLOWS_MAX && i < STAGE_READING; i++) {
		if (!TAILQ_EMPTY(&stages[i]))
			discard(TAILQ_FIRST(&stages[i]));
	}
	if (nflows == FLOWS_MAX)
		return NULL;
	f = xcalloc(1, sizeof(*f));
	f->tuple = *tuple;
	f->start = start;
	TAILQ_INIT(&f->buffered);
	RB_INSERT(flows, &flows, f);
	enter_stage(f, STAGE_SILENT);
	nflows++;
	return f;
}

/*
 * Frees a connection's buffers, and moves it to `stage`. Audit mode marks it as
 * open whatever the verdict, so that the kernel sends no more copies.
 */
static void
finish_check(struct flow *f, enum stage stage)
{
	clear_buffers(f);
	move(f, auditing() ? STAGE_OPEN : stage);
	if (auditing())
		verdicts_add_marks(&f->tuple, FLOW_CHECK_DONE);
}

static void
on_hold_over(void *arg)
{
	finish_check(arg, STAGE_REFUSED);
	verdicts_flush();
}

/*
 * Reports a refused connection and resets it. If the rate allows, the reset is
 * held until auditd has identified the process. `name` may be NULL.
 */
static void
refuse(struct flow *f, const struct segment *s, enum verdict verdict,
    const struct name *name)
{
	static struct rate rate;
	struct msg_flow_seen seen = { .tuple = f->tuple,
		.verdict = s->unlisted ? VERDICT_POLICY : verdict };
	bool buffered = s->queued && buffer_segment(f, s);

	if (name != NULL)
		seen.name = *name;
	if (buffered && rate_allows(&rate, HOLD_RATE, HOLD_BURST))
		seen.hold = f->hold = hold_begin(on_hold_over, f);
	if (!buffered)
		verdicts_add_packet(s, QUEUE_RESET, 0);
	if (report_refused(&seen) && seen.hold != 0)
		move(f, STAGE_HELD);
	else
		finish_check(f, STAGE_REFUSED);
}

static int64_t
offset_of(const struct flow *f, const struct segment *s)
{
	return (int32_t)(s->seq + ((s->flags & TH_SYN) != 0) - f->start);
}

/*
 * Skips the part of the payload that repeats bytes of the head. Returns false
 * if those bytes differ.
 */
static bool
skip_repeat(const struct flow *f, int64_t offset, struct cursor *payload)
{
	struct cursor head = cursor_over(f->head, f->size), had, again;
	size_t len;

	if (offset < 0)
		cursor_skip(payload,
		    MIN((size_t)-offset, cursor_left(payload)));
	else if (!cursor_skip(&head, offset))
		return true;
	if ((len = MIN(cursor_left(&head), cursor_left(payload))) == 0)
		return true;
	cursor_sub(&head, len, &had);
	cursor_sub(payload, len, &again);
	return memcmp(had.data, again.data, len) == 0;
}

static void
accept_segment(struct flow *f, const struct segment *s)
{
	int64_t end = offset_of(f, s) + (int64_t)s->payload.size;
	enum flow_mark marks = 0;

	/*
	 * A SYN cannot carry the mark, because conntrack confirms its entry
	 * only after the SYN has left. The first segment with new bytes carries
	 * it instead. fwd sets the mark before it gives the verdict, so an ACK
	 * of `marked_ack` shows that the mark is set.
	 */
	if (s->flags & TH_SYN) {
		f->syn_had_data = true;
	} else if (f->stage == STAGE_ALLOWED && f->marked_ack == 0 &&
	    end > f->sent) {
		f->marked_ack = MAX(f->sent + 1, (int64_t)f->size);
		marks = FLOW_NAME_ALLOWED;
	}
	f->sent = MAX(f->sent, end);
	verdicts_add_packet(s, QUEUE_ACCEPT, marks);
}

static void
read_more(struct flow *f, const struct segment *s, struct cursor fresh)
{
	size_t len = MIN(cursor_left(&fresh), HEAD_MAX - f->size);
	enum head_status status;
	enum verdict verdict;
	struct head head;
	struct name name;

	f->head = xreallocarray(f->head, f->size + len, 1);
	cursor_copy(&fresh, &f->head[f->size], len);
	f->size += len;
	status = head_read(cursor_over(f->head, f->size), s->flags & TH_FIN,
	    &head);
	if ((verdict = check_head(s, status, &head, &name)) !=
	    VERDICT_ALLOWED) {
		refuse(f, s, verdict, &name);
		return;
	}
	if (status == HEAD_WHOLE)
		report_allowed(&name, f->tuple.port);
	if (status != HEAD_PARTIAL && auditing())
		finish_check(f, STAGE_OPEN);
	else if (status != HEAD_PARTIAL)
		move(f, STAGE_ALLOWED);
	else if (f->stage == STAGE_SILENT)
		move(f, STAGE_READING);
	accept_segment(f, s);
}

static bool
is_ahead(const struct flow *f, const struct segment *s)
{
	return f->stage != STAGE_ALLOWED && offset_of(f, s) > (int64_t)f->size;
}

static void
check_segment(struct flow *f, const struct segment *s)
{
	struct cursor fresh = s->payload;
	int64_t offset = offset_of(f, s);
	bool fin = s->flags & TH_FIN;

	/*
	 * Refuse urgent data, a changed retransmission, and a FIN inside the
	 * head. A server leaves an urgent byte out of the stream, and a FIN
	 * could cut a name short.
	 */
	if ((s->flags & TH_URG) || !skip_repeat(f, offset, &fresh) ||
	    (fin && offset + (int64_t)fresh.size < (int64_t)f->size)) {
		refuse(f, s, VERDICT_NO_NAME, NULL);
	} else if (is_ahead(f, s)) {
		if (offset > HEAD_MAX || !buffer_segment(f, s))
			verdicts_add_packet(s, QUEUE_DROP, 0);
		else if (f->stage == STAGE_SILENT)
			move(f, STAGE_READING);
	} else if (f->stage != STAGE_ALLOWED &&
	    (cursor_left(&fresh) > 0 || (fin && f->size > 0))) {
		read_more(f, s, fresh);
	} else {
		accept_segment(f, s);
	}
}

static void
take_segment(struct flow *f, const struct segment *s)
{
	if (f->stage == STAGE_OPEN || f->stage == STAGE_ACKED) {
		verdicts_add_packet(s, QUEUE_ACCEPT, FLOW_HEAD_ACKED);
		move(f, STAGE_OPEN);
	} else if (f->stage == STAGE_REFUSED) {
		verdicts_add_packet(s, QUEUE_RESET, 0);
	} else if (f->stage == STAGE_HELD) {
		if (!s->queued || !buffer_segment(f, s))
			verdicts_add_packet(s, QUEUE_DROP, 0);
	} else if (!f->syn_acked && !(s->flags & TH_SYN)) {
		verdicts_add_packet(s, QUEUE_DROP, 0);
	} else {
		check_segment(f, s);
	}
	while ((f->stage == STAGE_READING || f->stage == STAGE_ALLOWED) &&
	    f->nbuffered > 0 &&
	    !is_ahead(f, &TAILQ_FIRST(&f->buffered)->segment)) {
		struct buffered *b = unbuffer_first(f);

		check_segment(f, &b->segment);
		free(b);
	}
}

/*
 * Handles a segment of a connection that is not in the table, because we missed
 * its SYN, evicted it, or have no room for it.
 */
static void
take_unknown(const struct segment *s)
{
	struct flow *f;

	if (auditing()) {
		verdicts_add_marks(&s->tuple, FLOW_CHECK_DONE);
	} else if (s->payload.size == 0) {
		verdicts_add_packet(s, QUEUE_RESET, 0);
	} else if ((f = create(&s->tuple, s->seq)) != NULL) {
		refuse(f, s, VERDICT_CHECK_LIMIT, NULL);
	} else {
		verdicts_add_packet(s, QUEUE_RESET, 0);
		report_refused(&(struct msg_flow_seen){ .tuple = s->tuple,
		    .verdict = VERDICT_CHECK_LIMIT });
	}
}

static bool
is_allowed(const struct flow *f)
{
	return f->stage == STAGE_ALLOWED || f->stage == STAGE_ACKED ||
	    f->stage == STAGE_OPEN;
}

/*
 * A SYN replaces any earlier connection on the same ports, unless TCP Fast Open
 * is involved. The server's SYN-ACK to one SYN could then be taken for its
 * answer to another, which would move the start of the stream.
 */
static void
take_syn(struct flow *f, const struct segment *s)
{
	bool has_data = s->payload.size > 0;
	bool again = f != NULL && !f->syn_acked && offset_of(f, s) == 0;

	if (f != NULL && !again) {
		if (f->syn_had_data && !(f->syn_acked && is_allowed(f))) {
			finish_check(f, STAGE_REFUSED);
		} else if (has_data && f->stage == STAGE_SILENT &&
		    !f->syn_acked) {
			verdicts_add_packet(s, QUEUE_DROP, 0);
			return;
		} else {
			discard(f);
			f = NULL;
		}
	}
	if (f == NULL && (f = create(&s->tuple, s->seq + 1)) == NULL)
		take_unknown(s);
	else if (has_data || (s->flags & (TH_URG | TH_FIN)))
		take_segment(f, s);
	else
		verdicts_add_packet(s, QUEUE_ACCEPT, 0);
}

/*
 * Returns true if the server has answered an unfinished first line that is not
 * HTTP. The connection then uses another protocol, because no web server
 * answers such a line and then reads on.
 */
static bool
is_dialogue(const struct flow *f, const struct segment *reply, int64_t acked)
{
	struct head head;

	return f->stage == STAGE_READING && (reply->flags & TH_PUSH) &&
	    acked > 0 && acked == (int64_t)f->size && f->nbuffered == 0 &&
	    head_read(cursor_over(f->head, f->size), true, &head) == HEAD_OTHER;
}

static void
take_reply(struct flow *f, const struct segment *s)
{
	int64_t acked = (int32_t)(s->ack - f->start);

	if ((s->flags & (TH_ACK | TH_RST)) != TH_ACK)
		return;
	if (is_dialogue(f, s, acked)) {
		verdicts_add_marks(&f->tuple, FLOW_NAME_ALLOWED);
		finish_check(f, STAGE_ACKED);
	} else if (!(s->flags & TH_SYN)) {
		/*
		 * If the server sent data, the rules have opened the connection
		 * themselves.
		 */
		if (is_allowed(f) && f->stage != STAGE_OPEN &&
		    f->marked_ack != 0 && acked >= f->marked_ack)
			finish_check(f,
			    s->flags & TH_PUSH ? STAGE_OPEN : STAGE_ACKED);
	} else if (!f->syn_acked && acked >= 0 && acked <= f->sent) {
		f->syn_acked = true;
		/*
		 * The client retransmits any SYN data that was not
		 * acknowledged.
		 */
		f->sent = acked;
		if (f->stage == STAGE_ALLOWED)
			verdicts_add_marks(&f->tuple, FLOW_NAME_ALLOWED);
	}
}

void
flows_take(const struct segment *s)
{
	struct flow key = { .tuple = s->tuple };
	struct flow *f = RB_FIND(flows, &flows, &key);

	if (s->reply) {
		if (f != NULL)
			take_reply(f, s);
	} else if (s->flags & TH_SYN) {
		take_syn(f, s);
	} else if (f == NULL) {
		take_unknown(s);
	} else {
		take_segment(f, s);
	}
}

void
flows_forget(void)
{
	while (!RB_EMPTY(&flows))
		discard(RB_ROOT(&flows));
}

static void
expire(struct flow *f)
{
	if (f->stage == STAGE_READING && !auditing()) {
		refuse(f, &(struct segment){ 0 }, VERDICT_CHECK_LIMIT, NULL);
	} else if (f->stage == STAGE_ACKED) {
		verdicts_add_marks(&f->tuple, FLOW_HEAD_ACKED);
		move(f, STAGE_OPEN);
	} else {
		discard(f);
	}
}

static void
on_deadline(int fd, short what, void *arg)
{
	size_t stage = (struct event **)arg - timers;
	uint64_t now = now_ms();
	struct flow *f, *next;

	TAILQ_FOREACH_SAFE(f, &stages[stage], entry, next) {
		if (f->deadline > now) {
			role_timer_set(timers[stage], f->deadline - now);
			break;
		}
		expire(f);
	}
	verdicts_flush();
}

void
flows_init(void)
{
	for (size_t i = 0; i < STAGES; i++) {
		TAILQ_INIT(&stages[i]);
		timers[i] = role_timer(on_deadline, &timers[i]);
	}
}
