#include "auditd/attempts.h"
#include "auditd/hosts.h"
#include "auditd/name_cache.h"
#include "auditd/usage.h"
#include "common/role.h"
#include "proto/flow.h"

void
hosts_init(void)
{
	const struct plan_hosts *hosts = &self.plan->hosts;

	for (size_t i = 0; i < hosts->count; i++)
		name_cache_add_address(&hosts->entries[i].address,
		    &hosts->entries[i].name);
}

void
hosts_add_sample(const struct five_tuple *tuple)
{
	const struct plan_hosts *hosts = &self.plan->hosts;

	/* flowd counts these, under the name that the client gives. */
	if (flow_needs_name(self.plan, tuple->protocol, tuple->port))
		return;
	for (const struct hosts_entry *e = hosts->entries;
	     e < &hosts->entries[hosts->count]; e++) {
		struct attempt attempt;

		if (address_compare(&e->address, &tuple->destination) != 0 ||
		    !usage_is_listed(&(struct host_port){ .name = e->name,
			.protocol = tuple->protocol,
			.port = tuple->port }))
			continue;
		attempt = (struct attempt){ .name = e->name,
			.verdict = VERDICT_ALLOWED,
			.activity = ACTIVITY_CONNECTION,
			.protocol = tuple->protocol,
			.number = tuple->port };
		if (!attempts_count(&attempt, 1))
			evidence->unretained[VERDICT_ALLOWED]++;
		evidence_changed();
		return;
	}
}
