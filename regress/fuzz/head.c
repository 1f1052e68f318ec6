/*
 * A ClientHello or a request. However one with a name is cut, its first piece
 * is neither refused, nor let go as another protocol, nor given another name.
 * Whatever head_continues() skips would not have changed the result.
 */
#include "flowd/parse.h"
#include "proto/flow.h"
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

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct head head, early;
	enum head_status status;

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
