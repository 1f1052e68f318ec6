/*
 * Points /etc/resolv.conf at dnsd. The firewall redirects all DNS to dnsd in
 * any case, but a query to the stub address needs no conntrack entry. The file
 * is left alone in audit mode, where the job may change it. It is also left to
 * systemd-resolved, which keeps its search domains up to date.
 */
#include <sys/stat.h>

#include <errno.h>
#include <resolv.h>
#include <stdlib.h>
#include <string.h>
#include <systemd/sd-bus.h>

#include "common/resolv.h"
#include "common/role.h"
#include "lockdown/change.h"
#include "lockdown/dns.h"
#include "lockdown/stage.h"
#include "lockdown/units.h"
#include "lockdown/util.h"

#define RESOLVE	 "org.freedesktop.resolve1"
#define MANAGER	 RESOLVE, "/org/freedesktop/resolve1", RESOLVE ".Manager"
#define RESOLVED "systemd-resolved.service"

struct address stub_address;

static bool
resolved_runs(void)
{
	return has_systemd() && unit_is(RESOLVED, "ActiveState", "active");
}

/* systemd-resolved's cache has addresses for which there is no grant. */
static void
flush_resolved(void)
{
	if (resolved_runs() &&
	    (errno = -sd_bus_call_method(system_bus(), MANAGER, "FlushCaches",
		 NULL, NULL, "")) > 0)
		fatal("cannot flush the cache of systemd-resolved");
}

/*
 * dnsd looks the listed names up before any stage is applied, and the resolver
 * would not accept answers that systemd-resolved has cached earlier.
 */
static void
check(void)
{
	if (self.plan->mode == MODE_BLOCK && self.plan->resolved.is_upstream)
		flush_resolved();
}

/* A link is covered by a link; common/resolv.h says why. */
static void
cover_resolv_conf(void)
{
	char *text = resolv_conf_text(&self.plan->dns, &stub_address);
	char file[PATH_MAX], link[PATH_MAX];
	bool is_link = resolv_conf_is_link();

	path_format(file, "/run/picket/%s/.resolv.conf", self.plan->id);
	change_write(file, 0644, text);
	free(text);
	if (is_link)
		change_symlink(file, path_format(link, "%s.link", file));
	change_bind(is_link ? link : file, _PATH_RESCONF, false, DRIFT_MOUNT);
}

static void
apply(void)
{
	struct stat st;

	if (self.plan->mode == MODE_BLOCK && !self.plan->resolved.is_upstream &&
	    lstat(_PATH_RESCONF, &st) == 0)
		cover_resolv_conf();
	flush_resolved();
}

/*
 * systemd-resolved takes its servers from resolv.conf unless its own settings
 * name one. If it cannot be asked, assume that it has taken ours.
 */
static bool
resolved_uses_stub_address(void)
{
	sd_bus_message *list = NULL;
	const void *bytes;
	bool uses = false;
	size_t size;

	if (sd_bus_get_property(system_bus(), MANAGER, "DNS", NULL, &list,
		"a(iiay)") < 0)
		return true;
	sd_bus_message_enter_container(list, 'a', NULL);
	while (!uses && sd_bus_message_enter_container(list, 'r', NULL) > 0 &&
	    sd_bus_message_skip(list, "ii") >= 0 &&
	    sd_bus_message_read_array(list, 'y', &bytes, &size) > 0 &&
	    sd_bus_message_exit_container(list) > 0)
		uses = size == address_len(stub_address.family) &&
		    memcmp(bytes, stub_address.bytes, size) == 0;
	sd_bus_message_unref(list);
	return uses;
}

/* Only a restart makes systemd-resolved forget the stub address. */
static bool
undo(void)
{
	return !resolved_runs() || !resolved_uses_stub_address() ||
	    (unit_request("TryRestartUnit", RESOLVED) && unit_wait(RESOLVED));
}

const struct stage stage_dns = {
	.name = "resolv.conf",
	.check = check,
	.apply = apply,
	.undo = undo,
};
