/* The input is a job's query. An error reply must match it and be no longer. */
#include <arpa/nameser.h>

#include "dnsd/wire.h"
#include "regress/fuzz/fuzz.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint8_t packet[NS_PACKETSZ];
	struct builder b = builder_over(packet, sizeof(packet));
	struct query q, again;
	int rcode = query_read(&q, data, size);

	if (rcode == QUERY_IGNORE)
		return 0;
	assert(rcode != 0 || name_valid(&q.question.name));
	assert(q.udp_size >= NS_PACKETSZ && q.udp_size <= UDP_REPLY_MAX);
	reply_write(&b, &q, &(struct reply){ .rcode = rcode });
	assert(!b.full && b.used <= size);
	assert(memcmp(packet, data, NS_INT16SZ) == 0);
	assert(
	    memcmp(&packet[NS_HFIXEDSZ], &data[NS_HFIXEDSZ], q.nechoed) == 0);
	/* A reply must get no reply, or two servers could loop for ever. */
	assert(query_read(&again, packet, b.used) == QUERY_IGNORE);
	return 0;
}
