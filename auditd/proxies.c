#include <stdio.h>
#include <string.h>

#include "auditd/describe.h"
#include "auditd/name_cache.h"
#include "auditd/obstacle.h"
#include "auditd/proxies.h"
#include "common/role.h"

/* Returns the proxy's number. The last one stands for all that do not fit. */
static uint8_t
number_of(const struct address *address, uint16_t port)
{
	char host[NAME_TEXT_MAX], text[sizeof(evidence->proxies[0])];
	struct attempt proxy = { .address = *address };
	bool is_ipv6;
	size_t i = 0;

	name_cache_find(address, &proxy.name);
	is_ipv6 = strchr(destination_text(&proxy, host), ':') != NULL;
	snprintf(text, sizeof(text), "%s%.253s%s:%u", is_ipv6 ? "[" : "", host,
	    is_ipv6 ? "]" : "", port);
	while (
	    i < evidence->nproxies && strcmp(evidence->proxies[i], text) != 0)
		i++;
	if (i >= PROXIES_MAX - 1) {
		i = PROXIES_MAX - 1;
		strcpy(text, "another proxy");
	}
	memcpy(evidence->proxies[i], text, sizeof(text));
	evidence->nproxies = MAX(evidence->nproxies, i + 1);
	return i + 1;
}

struct attempt
proxies_attempt(const struct address *proxy, uint16_t port,
    const struct target *target, enum verdict verdict)
{
	struct attempt attempt = { .name = target->name,
		.verdict = verdict,
		.activity = ACTIVITY_CONNECTION,
		.protocol = IPPROTO_TCP,
		.number = target->port };

	/* dnsd's messages have the names of both addresses. */
	chan_drain(self.peers[ROLE_DNSD].chan);
	attempt.proxy = number_of(proxy, port);
	if (target->name.len == 0 &&
	    !name_cache_find(&target->address, &attempt.name))
		attempt.address = target->address;
	if (verdict != VERDICT_ALLOWED)
		attempt.obstacle = obstacle_of_target(&attempt,
		    &target->address);
	return attempt;
}
