#include <stdlib.h>
#include <string.h>

#include "common/hold.h"
#include "common/role.h"
#include "flowd/flow_table.h"
#include "flowd/report.h"
#include "flowd/verdicts.h"

#define FLOWS_MAX 131072
/* The most bytes in all heads together, which is 20,480 of the longest. */
#define HEADS_MAX (640 << 20)
/* The most segments that are buffered for one connection, and for all. */
#define BUFFERED_EACH 32
#define BUFFERED_MAX  2048
/* TCP repeats a SYN after this long, which adds its connection again. */
#define SYN_REPEAT_MS 1000

/* The time after which expire() gets a connection, for the lists with one. */
static const uint64_t lifetimes_ms[LRUS] = {
	[LRU_MARKED] = 10000,
	[LRU_RESET] = 120000,
	[LRU_ACKED] = 1000,
	[LRU_SYN] = 300000,
	[LRU_GAP] = 10000,
};

static int
flow_compare(const struct flow *a, const struct flow *b)
{
	if (a->tuple.source_port != b->tuple.source_port)
		return a->tuple.source_port - b->tuple.source_port;
	return memcmp(&a->tuple, &b->tuple, sizeof(a->tuple));
}

static RB_HEAD(flows, flow) flows;
RB_GENERATE_STATIC(flows, flow, node, flow_compare)

static TAILQ_HEAD(, flow) lists[LRUS];
static struct event *timers[LRUS];
static size_t nflows, nbuffered, head_bytes;

static void
enter_list(struct flow *f, enum lru lru)
{
	f->lru = lru;
	f->since = now_ms();
	if (lifetimes_ms[lru] != 0 && TAILQ_EMPTY(&lists[lru]))
		role_timer_soon(timers[lru], lifetimes_ms[lru]);
	TAILQ_INSERT_TAIL(&lists[lru], f, entry);
}

void
flow_touch(struct flow *f, enum lru lru)
{
	TAILQ_REMOVE(&lists[f->lru], f, entry);
	enter_list(f, lru);
}

struct flow *
flow_find(const struct five_tuple *tuple)
{
	struct flow key = { .tuple = *tuple };

	return RB_FIND(flows, &flows, &key);
}

/*
 * Evicts the connection that has been idle longest on the lists from `first`
 * on. It may be alive, so this counts as overload.
 */
static void
evict_idlest(enum lru first)
{
	struct flow *idlest = NULL;

	for (enum lru lru = first; lru < LRU_HELD; lru++) {
		struct flow *f = TAILQ_FIRST(&lists[lru]);

		if (f != NULL && (idlest == NULL || f->since < idlest->since))
			idlest = f;
	}
	if (idlest == NULL)
		fatalx("no connection can be evicted");
	report_overload();
	flow_discard(idlest);
}

static void
evict_any(void)
{
	for (enum lru lru = 0; lru <= LRU_SYN; lru++) {
		struct flow *f = TAILQ_FIRST(&lists[lru]);

		if (f != NULL &&
		    (lru != LRU_SYN || now_ms() - f->since > SYN_REPEAT_MS)) {
			flow_discard(f);
			return;
		}
	}
	evict_idlest(LRU_SYN);
}

struct flow *
flow_create(const struct five_tuple *tuple, uint32_t start)
{
	struct flow *f = xcalloc(1, sizeof(*f));

	if (nflows == FLOWS_MAX)
		evict_any();
	f->tuple = *tuple;
	f->start = start;
	TAILQ_INIT(&f->buffered);
	TAILQ_INIT(&f->checked);
	RB_INSERT(flows, &flows, f);
	enter_list(f, LRU_SYN);
	nflows++;
	return f;
}

static void
make_room(struct flow *f, size_t more)
{
	/* Keep this connection from being the one that is evicted. */
	flow_touch(f, LRU_HELD);
	head_bytes += more;
	while (head_bytes > HEADS_MAX) {
		if (!TAILQ_EMPTY(&lists[LRU_RESET]))
			flow_discard(TAILQ_FIRST(&lists[LRU_RESET]));
		else if (!TAILQ_EMPTY(&lists[LRU_CLOSING]))
			flow_discard(TAILQ_FIRST(&lists[LRU_CLOSING]));
		else
			evict_idlest(LRU_HEAD);
	}
	flow_touch(f, LRU_HEAD);
}

static void
grow_head(struct flow *f, size_t room)
{
	make_room(f, room - f->room);
	f->head = xreallocarray(f->head, room, 1);
	f->room = room;
}

void
flow_append(struct flow *f, struct cursor bytes)
{
	size_t len = MIN(cursor_left(&bytes), HEAD_MAX - f->size);

	if (f->size + len > f->room)
		grow_head(f, MIN(MAX(f->size + len, 4 * f->room), HEAD_MAX));
	cursor_copy(&bytes, &f->head[f->size], len);
	f->size += len;
}

void
flow_advance(struct flow *f, struct cursor bytes)
{
	size_t size = cursor_left(&bytes);

	if (size > 0 && self.plan->mode == MODE_BLOCK) {
		struct checked *piece = xcalloc(1, sizeof(*piece) + size);

		make_room(f, sizeof(*piece) + size);
		f->nchecked += sizeof(*piece) + size;
		piece->offset = f->base;
		piece->size = size;
		cursor_copy(&bytes, piece->bytes, size);
		TAILQ_INSERT_TAIL(&f->checked, piece, entry);
	}
	f->base += (int64_t)size;
}

static void
free_checked(struct flow *f, int64_t end)
{
	struct checked *piece, *next;

	TAILQ_FOREACH_SAFE(piece, &f->checked, entry, next) {
		if (piece->offset + (int64_t)piece->size > end)
			break;
		TAILQ_REMOVE(&f->checked, piece, entry);
		f->nchecked -= sizeof(*piece) + piece->size;
		head_bytes -= sizeof(*piece) + piece->size;
		free(piece);
	}
}

void
flow_acknowledge(struct flow *f, int64_t offset)
{
	f->acked = MAX(f->acked, offset);
	free_checked(f, f->acked);
}

bool
flow_buffer(struct flow *f, const struct segment *s)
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

struct buffered *
flow_unbuffer(struct flow *f)
{
	struct buffered *b = TAILQ_FIRST(&f->buffered);

	TAILQ_REMOVE(&f->buffered, b, entry);
	f->nbuffered--;
	nbuffered--;
	return b;
}

static void
empty_buffer(struct flow *f, enum queue_action action)
{
	while (f->nbuffered > 0) {
		struct buffered *b = flow_unbuffer(f);

		verdicts_add_packet(&b->segment, action, 0);
		free(b);
	}
}

void
flow_clear(struct flow *f)
{
	hold_cancel(f->hold);
	f->hold = 0;
	empty_buffer(f, QUEUE_RESET);
	free_checked(f, INT64_MAX);
	free(f->head);
	head_bytes -= f->room;
	f->head = NULL;
	f->size = f->room = 0;
}

void
flow_discard(struct flow *f)
{
	flow_clear(f);
	TAILQ_REMOVE(&lists[f->lru], f, entry);
	RB_REMOVE(flows, &flows, f);
	nflows--;
	free(f);
}

void
flow_discard_all(void)
{
	while (!RB_EMPTY(&flows))
		flow_discard(RB_ROOT(&flows));
}

static void
expire(struct flow *f)
{
	if (f->lru == LRU_GAP) {
		/* Free the kernel's queue. A live client will retransmit. */
		empty_buffer(f, QUEUE_DROP);
		f->is_asking = false;
		flow_touch(f, LRU_HEAD);
	} else if (f->lru == LRU_ACKED) {
		verdicts_add_marks(&f->tuple, FLOW_HEAD_ACKED);
		flow_touch(f, LRU_OPEN);
	} else {
		flow_discard(f);
	}
}

static void
on_deadline(int fd, short what, void *arg)
{
	size_t lru = (struct event **)arg - timers;
	uint64_t now = now_ms();
	struct flow *f, *next;

	TAILQ_FOREACH_SAFE(f, &lists[lru], entry, next) {
		uint64_t deadline = f->since + lifetimes_ms[lru];

		if (deadline > now) {
			role_timer_set(timers[lru], deadline - now);
			break;
		}
		expire(f);
	}
	verdicts_flush();
}

void
flow_table_init(void)
{
	for (size_t i = 0; i < LRUS; i++) {
		TAILQ_INIT(&lists[i]);
		timers[i] = role_timer(on_deadline, &timers[i]);
	}
}
