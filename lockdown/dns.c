/*
 * The firewall diverts all DNS to dnsd anyway. This has programs ask it
 * themselves, so that a query can be traced to its process.
 */
#include <errno.h>
#include <resolv.h>
#include <stdlib.h>
#include <string.h>
#include <systemd/sd-bus.h>

#include "common/resolv.h"
#include "lockdown/lockdown.h"

#define RESOLVE	 "org.freedesktop.resolve1"
#define MANAGER	 RESOLVE, "/org/freedesktop/resolve1", RESOLVE ".Manager"
#define RESOLVED "systemd-resolved.service"

struct address dns_front;

static bool
resolved_runs(void)
{
	return has_systemd && unit_is(RESOLVED, "ActiveState", "active");
}

/* It would go on handing out addresses that nobody has granted. */
static void
flush_resolved(void)
{
	if (resolved_runs() &&
	    (errno = -sd_bus_call_method(system_bus(), MANAGER, "FlushCaches",
		 NULL, NULL, "")) > 0)
		fatal("cannot flush the cache of systemd-resolved");
}

/* If it is a link, the mount goes on that, and leaves its target be. */
static void
apply(void)
{
	char *text = resolv_conf_text(&self.plan->dns, &dns_front);
	struct stat st;

	if (lstat(_PATH_RESCONF, &st) == 0)
		change_cover(_PATH_RESCONF, 0644, text, DRIFT_MOUNT);
	free(text);
	flush_resolved();
}

/* Unless its own settings name a server, it takes those of resolv.conf. */
static bool
resolved_knows_front(void)
{
	sd_bus_message *list = NULL;
	const void *bytes;
	bool knows = false;
	size_t size;

	if (sd_bus_get_property(system_bus(), MANAGER, "DNS", NULL, &list,
		"a(iiay)") < 0)
		return true;
	sd_bus_message_enter_container(list, 'a', NULL);
	while (!knows && sd_bus_message_enter_container(list, 'r', NULL) > 0 &&
	    sd_bus_message_skip(list, "ii") >= 0 &&
	    sd_bus_message_read_array(list, 'y', &bytes, &size) > 0 &&
	    sd_bus_message_exit_container(list) > 0)
		knows = size == address_len(dns_front.family) &&
		    memcmp(bytes, dns_front.bytes, size) == 0;
	sd_bus_message_unref(list);
	return knows;
}

/* Only a restart makes it forget the dnsd that is gone. */
static bool
undo(void)
{
	return !resolved_runs() || !resolved_knows_front() ||
	    (unit_request("TryRestartUnit", RESOLVED) && unit_wait(RESOLVED));
}

const struct step step_dns = {
	.name = "resolv.conf",
	.apply = apply,
	.undo = undo,
};
