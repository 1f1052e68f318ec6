/*
 * Feeds flowd segments that are reordered, repeated or lost. Each must get
 * exactly one verdict, and a model server that receives the accepted ones must
 * never reassemble a head with a forbidden name. On another port, the server is
 * a proxy, and no piece that it reassembles may ask for such a name.
 *
 * The input is a byte of options, and then segments, each of which has flags,
 * an offset, a size and its bytes.
 */
#include <netinet/tcp.h>

#include <event2/event.h>

#include "common/binding.h"
#include "common/role.h"
#include "flowd/flow.h"
#include "flowd/flow_table.h"
#include "flowd/parse.h"
#include "flowd/piece.h"
#include "flowd/report.h"
#include "flowd/target.h"
#include "flowd/verdicts.h"
#include "regress/fuzz/fuzz.h"

#define START	     0xffffffe0 /* so that the numbers wrap */
#define SEGMENTS_MAX 128
/* These bits of a segment's flags are for the fuzzer. */
#define FROM_SERVER 0x80
#define LOST	    0x40 /* lost after flowd has accepted it */

enum {
	LAST_WINS = 1 << 0,	/* the server overwrites out-of-order bytes */
	UNCONSTRAINED = 1 << 1, /* any handshake or reply; no model server */
	OTHER_PORT = 1 << 2,
};

static struct {
	uint8_t bytes[512];
	bool has[512];
	size_t in_order;
} server;

static uint8_t options, verdict_counts[SEGMENTS_MAX];
static bool name_is_allowed;

static enum head_status
server_head(struct head *head)
{
	return head_read(cursor_over(server.bytes, server.in_order), false,
	    head);
}

static bool
is_allowed(const struct name *name)
{
	return strcmp((const char *)name->wire, "\2ok\4test") == 0;
}

static void
check_pieces(void)
{
	struct cursor c = cursor_over(server.bytes, server.in_order);
	struct stream stream = { 0 };
	struct piece piece;

	while (cursor_left(&c) > 0 &&
	    piece_read(&stream, c, false, &piece) == HEAD_WHOLE) {
		assert(
		    piece.kind != PIECE_TARGET || is_allowed(&piece.host.name));
		if (!cursor_skip(&c, piece.size + stream.skip))
			break;
		stream.skip = 0;
	}
}

static void
serve(const struct segment *s)
{
	size_t offset = (uint32_t)(s->seq - START);
	struct head head;

	for (size_t i = 0; i < s->payload.size; i++, offset++) {
		if (!server.has[offset] ||
		    ((options & LAST_WINS) && offset >= server.in_order))
			server.bytes[offset] = s->payload.data[i];
		server.has[offset] = true;
	}
	while (server.has[server.in_order])
		server.in_order++;
	if (options & OTHER_PORT)
		check_pieces();
	if ((options & OTHER_PORT) || server_head(&head) != HEAD_WHOLE)
		return;
	for (size_t i = 0; i < head.nnames; i++)
		assert(is_allowed(&head.names[i]));
}

/*
 * These replace common/binding.c, and flowd's report.c, target.c and
 * verdicts.c.
 */

bool
target_is_listed(const struct address *address, uint16_t port)
{
	return false;
}

bool
target_judge(const struct target *target, enum verdict *verdict)
{
	*verdict = is_allowed(&target->name) ? VERDICT_ALLOWED : VERDICT_POLICY;
	return true;
}

void
report_proxied(const struct five_tuple *tuple, const struct target *target)
{
	assert(is_allowed(&target->name));
}

bool
binding_has_address(const struct bindings *all, const struct address *address,
    uint16_t port, uint64_t now)
{
	return false;
}

struct bindings *
bindings_map(int fd, bool writable)
{
	return NULL;
}

struct binding_key
binding_key_for(const struct name *name)
{
	name_is_allowed = is_allowed(name);
	return (struct binding_key){ 0 };
}

bool
binding_is_live(const struct bindings *all, const struct binding_key *key,
    uint64_t now)
{
	return name_is_allowed;
}

void
verdicts_add_packet(const struct segment *s, enum queue_action action,
    enum flow_mark marks)
{
	if (!s->queued)
		return;
	verdict_counts[s->packet]++;
	if (action == QUEUE_ACCEPT && !(options & UNCONSTRAINED) &&
	    !(s->flags & LOST))
		serve(s);
}

void
verdicts_add_marks(const struct five_tuple *tuple, enum flow_mark marks)
{
}

void
verdicts_flush(void)
{
}

void
report_allowed(const struct name *name, uint16_t port)
{
	assert(is_allowed(name));
}

void
report_overload(void)
{
}

bool
report_refused(const struct msg_flow_seen *seen)
{
	return options & LAST_WINS;
}

static void
take(struct segment s)
{
	s.tuple.port = options & OTHER_PORT ? 3128 : PORT_HTTPS;
	flows_take(&s);
}

static struct segment
next_segment(struct cursor *c)
{
	struct segment s = { .flags = next_byte(c) };
	struct head head;
	size_t size;

	s.reply = s.flags & FROM_SERVER;
	s.queued = !s.reply;
	s.seq = s.ack = START + next_byte(c);
	size = next_byte(c);
	cursor_sub(c, MIN(size, cursor_left(c)), &s.payload);
	if (options & UNCONSTRAINED) {
		s.seq -= (s.flags & TH_SYN) != 0;
		return s;
	}
	/*
	 * The model server acknowledges all it has, and sends data only after
	 * the head.
	 */
	s.flags &= ~TH_SYN;
	s.ack = START + server.in_order;
	if ((options & OTHER_PORT) || server_head(&head) == HEAD_PARTIAL)
		s.flags &= ~TH_PUSH;
	if (s.reply) {
		s.seq = 1;
		s.payload.size = 0;
	}
	return s;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct plan plan;
	struct cursor c = cursor_over(data, size);
	uint32_t count = 1;

	if (self.plan == NULL) {
		plan.name_check = true;
		self.plan = &plan;
		self.base = event_base_new();
		flow_table_init();
	}
	memset(&server, 0, sizeof(server));
	memset(verdict_counts, 0, sizeof(verdict_counts));
	options = next_byte(&c);
	take((struct segment){ .seq = START - 1, .flags = TH_SYN });
	if (!(options & UNCONSTRAINED))
		take((struct segment){ .ack = START,
		    .flags = TH_SYN | TH_ACK,
		    .reply = true });
	while (cursor_left(&c) > 0 && count < SEGMENTS_MAX) {
		struct segment s = next_segment(&c);

		if (s.queued)
			s.packet = count++;
		take(s);
	}
	flow_discard_all();
	while (--count > 0)
		assert(verdict_counts[count] == 1);
	return 0;
}
