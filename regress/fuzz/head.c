/*
 * A ClientHello or a request. However one with a name is cut, its first piece
 * is neither refused, nor let go as another protocol, nor given another name.
 * Whatever head_continues() skips would not have changed the result. No piece
 * that asks a proxy for a host is let go as another protocol when it is cut.
 */
#include "flowd/parse.h"
#include "flowd/piece.h"
#include "regress/fuzz/fuzz.h"

static void
check_continues(const uint8_t *data, size_t cut, size_t end)
{
	struct head before, after;

	if (end >= HEAD_MAX ||
	    head_read(cursor_over(data, cut), false, &before) != HEAD_PARTIAL ||
	    !head_continues(before.tail, cursor_over(&data[cut], end - cut)))
		return;
	assert(
	    head_read(cursor_over(data, end), false, &after) == HEAD_PARTIAL);
	assert(after.nnames == before.nnames);
	/* A request line that has gained its version has no tail. */
	assert(after.tail == before.tail || before.tail == TAIL_REQUEST_LINE);
}

static void
check_cuts(const struct stream *given, struct cursor whole, size_t size)
{
	for (size_t cut = 1; cut < size; cut += 1 + size / 64) {
		struct stream stream = *given;
		struct cursor c = whole, part;
		struct piece piece;

		cursor_sub(&c, cut, &part);
		assert(piece_read(&stream, part, false, &piece) != HEAD_OTHER);
	}
}

static void
check_pieces(struct cursor c, bool ended)
{
	struct stream stream = { 0 }, before;
	enum head_status status = HEAD_WHOLE;
	struct piece piece;

	while (status == HEAD_WHOLE && cursor_left(&c) > 0) {
		before = stream;
		status = piece_read(&stream, c, ended, &piece);
		assert(status != HEAD_PARTIAL || !ended);
		if (status != HEAD_WHOLE)
			break;
		if (piece.kind == PIECE_TARGET) {
			assert(
			    target_valid(&piece.host) && piece.host.port != 0);
			check_cuts(&before, c, piece.size);
		}
		assert(piece.size > 0 || stream.expect != before.expect);
		assert(piece.size <= cursor_left(&c));
		cursor_skip(&c, MIN(piece.size + stream.skip, cursor_left(&c)));
		stream.skip = 0;
		stream.served = stream.expect == EXPECT_SOCKS_REPLY ? 12 : 0;
	}
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct head head, early;
	enum head_status status;

	check_pieces(cursor_over(data, size), size % 2);
	for (size_t cut = 1; cut < size; cut += 1 + size / 16)
		check_continues(data, cut, MIN(cut + 1 + data[cut] % 64, size));
	assert(head_read(cursor_over(data, size), true, &head) != HEAD_PARTIAL);
	status = head_read(cursor_over(data, size), false, &head);
	for (size_t i = 0; i < head.nnames; i++)
		assert(name_valid(&head.names[i]));
	if (status != HEAD_WHOLE || head.nnames == 0)
		return 0;
	for (size_t cut = 1; cut < size; cut += 1 + size / 64) {
		status = head_read(cursor_over(data, cut), false, &early);
		assert(status == HEAD_PARTIAL ||
		    (status == HEAD_WHOLE && early.nnames == head.nnames));
		for (size_t i = 0; i < early.nnames; i++)
			assert(
			    name_compare(&early.names[i], &head.names[i]) == 0);
	}
	return 0;
}
