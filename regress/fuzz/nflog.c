/*
 * Fuzzes auditd's NFLOG parser. Every sample must give a valid five-tuple, and
 * every message must consume input.
 */
#include "auditd/nflog.h"
#include "regress/fuzz/fuzz.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor c = cursor_over(data, size);
	enum nflog_status status;
	struct sample sample;

	while ((status = nflog_read(&c, &sample)) != NFLOG_MALFORMED) {
		assert(
		    status == NFLOG_OTHER || five_tuple_valid(&sample.tuple));
		assert(cursor_left(&c) < size);
		size = cursor_left(&c);
	}
	return 0;
}
