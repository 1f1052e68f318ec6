#include "proto/dns.h"

bool
answer_valid(const struct msg_answer *answer)
{
	uint64_t latest = now_ms() + TTL_MAX_MS;
	bool valid = (answer->family == AF_INET ||
			 answer->family == AF_INET6) &&
	    answer->naddresses > 0 && answer->naddresses <= ADDRESSES_MAX &&
	    answer->naliases <= CHAIN_MAX && answer->expires <= latest &&
	    answer->chain_expires <= latest;

	for (size_t i = 0; valid && i < answer->naliases; i++)
		valid = name_valid(&answer->aliases[i]);
	return valid;
}
