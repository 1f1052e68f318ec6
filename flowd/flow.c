/*
 * Tracks each connection until the server has acknowledged its head. The server
 * must be able to reassemble only bytes that were checked, so segments are
 * accepted in order, and a retransmission must have the same bytes.
 */
#include <netinet/tcp.h>

#include <stdlib.h>
#include <string.h>

#include "common/hold.h"
#include "common/role.h"
#include "flowd/check.h"
#include "flowd/flow.h"
#include "flowd/flow_table.h"
#include "flowd/parse.h"
#include "flowd/report.h"
#include "flowd/verdicts.h"

static bool
auditing(void)
{
	return self.plan->mode == MODE_AUDIT;
}

/* Puts a connection that is still under check on the list for its state. */
static void
keep_alive(struct flow *f)
{
	if (f->stage != STAGE_READING && f->stage != STAGE_ALLOWED)
		return;
	if (f->nbuffered > 0)
		flow_touch(f, LRU_GAP);
	else if (!f->syn_acked)
		flow_touch(f, LRU_SYN);
	else if (f->closing)
		flow_touch(f, LRU_CLOSING);
	else
		flow_touch(f, f->size > 0 ? LRU_HEAD : LRU_SILENT);
}

/*
 * Frees a connection's buffers, and ends its check: LRU_RESET refuses it, and
 * any other list opens it. Audit mode marks it as open whatever the verdict, so
 * that the kernel sends no more copies.
 */
static void
finish_check(struct flow *f, enum lru lru)
{
	if (auditing()) {
		verdicts_add_marks(&f->tuple, FLOW_CHECK_DONE);
		lru = LRU_MARKED;
	}
	flow_clear(f);
	f->stage = lru == LRU_RESET ? STAGE_REFUSED : STAGE_OPEN;
	flow_touch(f, lru);
}

static void
on_hold_over(void *arg)
{
	finish_check(arg, LRU_RESET);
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
	bool buffered = s->queued && flow_buffer(f, s);

	if (name != NULL)
		seen.name = *name;
	if (buffered && rate_allows(&rate, HOLD_RATE, HOLD_BURST))
		seen.hold = f->hold = hold_begin(on_hold_over, f);
	if (!buffered)
		verdicts_add_packet(s, QUEUE_RESET, 0);
	if (report_refused(&seen) && seen.hold != 0) {
		f->stage = STAGE_HELD;
		flow_touch(f, LRU_HELD);
	} else {
		finish_check(f, LRU_RESET);
	}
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
	 * it instead. The mark is set before that segment leaves, so an ACK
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
	f->closing |= (s->flags & TH_FIN) != 0;
	verdicts_add_packet(s, QUEUE_ACCEPT, marks);
}

static void
read_more(struct flow *f, const struct segment *s, struct cursor fresh)
{
	bool fin = s->flags & TH_FIN;
	enum head_status status;
	enum verdict verdict;
	struct head head;
	struct name name;

	flow_append(f, fresh);
	if (!fin && f->size < HEAD_MAX && head_continues(f->tail, fresh)) {
		accept_segment(f, s);
		return;
	}
	status = head_read(cursor_over(f->head, f->size), fin, &head);
	f->tail = head.tail;
	if ((verdict = check_head(s, status, &head, &name)) !=
	    VERDICT_ALLOWED) {
		refuse(f, s, verdict, &name);
		return;
	}
	if (status == HEAD_WHOLE)
		report_allowed(&name, f->tuple.port);
	if (status != HEAD_PARTIAL && auditing())
		finish_check(f, LRU_MARKED);
	else if (status != HEAD_PARTIAL)
		f->stage = STAGE_ALLOWED;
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
		if (offset > HEAD_MAX || !flow_buffer(f, s))
			verdicts_add_packet(s, QUEUE_DROP, 0);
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
	if (f->stage == STAGE_OPEN) {
		verdicts_add_packet(s, QUEUE_ACCEPT, FLOW_HEAD_ACKED);
		flow_touch(f, auditing() ? LRU_MARKED : LRU_OPEN);
	} else if (f->stage == STAGE_REFUSED) {
		verdicts_add_packet(s, QUEUE_RESET, 0);
	} else if (f->stage == STAGE_HELD) {
		if (!s->queued || !flow_buffer(f, s))
			verdicts_add_packet(s, QUEUE_DROP, 0);
	} else if (!f->syn_acked && !(s->flags & TH_SYN)) {
		verdicts_add_packet(s, QUEUE_DROP, 0);
	} else {
		check_segment(f, s);
	}
	while ((f->stage == STAGE_READING || f->stage == STAGE_ALLOWED) &&
	    f->nbuffered > 0 &&
	    !is_ahead(f, &TAILQ_FIRST(&f->buffered)->segment)) {
		struct buffered *b = flow_unbuffer(f);

		check_segment(f, &b->segment);
		free(b);
	}
	keep_alive(f);
}

/*
 * Handles a segment of a connection that is not in the table, because we missed
 * its SYN or evicted it. Its bytes cannot be checked, but that is no fault of
 * the job's.
 */
static void
take_unknown(const struct segment *s)
{
	if (auditing()) {
		verdicts_add_marks(&s->tuple, FLOW_CHECK_DONE);
	} else if (s->payload.size == 0 && !(s->flags & (TH_FIN | TH_URG))) {
		verdicts_add_packet(s, QUEUE_ACCEPT, 0);
	} else {
		verdicts_add_packet(s, QUEUE_RESET, 0);
		if (s->payload.size > 0)
			report_overload();
	}
}

static bool
is_allowed(const struct flow *f)
{
	return f->stage == STAGE_ALLOWED || f->stage == STAGE_OPEN;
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
			finish_check(f, LRU_RESET);
		} else if (has_data && f->stage == STAGE_READING &&
		    !f->syn_acked) {
			verdicts_add_packet(s, QUEUE_DROP, 0);
			return;
		} else {
			flow_discard(f);
			f = NULL;
		}
	}
	if (f == NULL)
		f = flow_create(&s->tuple, s->seq + 1);
	if (has_data || (s->flags & (TH_URG | TH_FIN))) {
		take_segment(f, s);
	} else {
		verdicts_add_packet(s, QUEUE_ACCEPT, 0);
		keep_alive(f);
	}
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

	if (!(s->flags & TH_ACK))
		return;
	f->closing |= (s->flags & TH_FIN) != 0;
	if (is_dialogue(f, s, acked)) {
		verdicts_add_marks(&f->tuple, FLOW_NAME_ALLOWED);
		finish_check(f, LRU_ACKED);
	} else if (!(s->flags & TH_SYN)) {
		/*
		 * If the server sent data, the rules have opened the connection
		 * themselves.
		 */
		if (is_allowed(f) && f->marked_ack != 0 &&
		    acked >= f->marked_ack && f->lru != LRU_MARKED)
			finish_check(f,
			    s->flags & TH_PUSH ? LRU_MARKED : LRU_ACKED);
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
	keep_alive(f);
}

/*
 * A reset only makes the connection the first to be evicted. Its check stays as
 * it is, because the other end may ignore the reset.
 */
static void
take_reset(struct flow *f, const struct segment *s)
{
	verdicts_add_packet(s, QUEUE_DROP, 0);
	if (f != NULL && f->stage != STAGE_HELD && f->nbuffered == 0)
		flow_touch(f, LRU_RESET);
}

void
flows_take(const struct segment *s)
{
	struct flow *f = flow_find(&s->tuple);

	if (s->flags & TH_RST) {
		take_reset(f, s);
	} else if (s->reply) {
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
