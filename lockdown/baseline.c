/* The locked machine, as the probe is to find it from now on. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/sealed.h"
#include "lockdown/lockdown.h"

static struct baseline baseline;

void
baseline_pin(enum drift drift, enum pin_kind kind, const char *path)
{
	struct pin *pin = &baseline.pins[baseline.npins];

	if (baseline.npins++ == PINS_MAX)
		fatalx("there are more than %d files to watch", PINS_MAX);
	if (strlen(path) >= sizeof(pin->path))
		fatalx("cannot watch a path of over %d bytes: %s",
		    PIN_PATH_MAX - 1, path);
	*pin = (struct pin){ .drift = drift, .kind = kind };
	snprintf(pin->path, sizeof(pin->path), "%s", path);
	if (!pin_digest(pin, pin->digest))
		fatal("cannot read %s", path);
}

static void
add_mount(const struct mount_mark *seen, uint64_t id, void *arg)
{
	struct mount_mark *mark = &baseline.mounts[baseline.nmounts];

	if (baseline.nmounts++ == MOUNTS_MAX)
		fatalx("the machine has more than %d mounts", MOUNTS_MAX);
	*mark = *seen;
	mark->drift = change_drift(id);
}

static void
add_listener(const struct listener *listener, uint64_t cgroup, void *arg)
{
	char text[LISTENER_TEXT_MAX];

	if (baseline.nlisteners == LISTENERS_MAX)
		fatalx("root has more than %d listeners", LISTENERS_MAX);
	baseline.listeners[baseline.nlisteners++] = *listener;
	inventory_send(self.monitor, INVENTORY_ROOT_LISTENER, "%s",
	    listener_to_text(listener, text));
}

int
baseline_seal(void)
{
	int diag = survey_open();

	if (!survey_listeners(diag, add_listener, NULL))
		fatal("cannot list root's listeners");
	close(diag);
	if (!survey_mounts(add_mount, NULL))
		fatal("cannot list the mounts");
	return sealed_store(&baseline,
	    (char *)&baseline.mounts[baseline.nmounts] - (char *)&baseline,
	    sizeof(baseline));
}
