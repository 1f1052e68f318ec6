#include <sys/stat.h>

#include <stdio.h>

#include "auditd/probe/units.h"

#define STAMP_PREFIX "/var/lib/systemd/timers/stamp-"

/* The load path of systemd.unit(5), in its order. */
static const char *const folders[] = {
	"/run/systemd/transient",
	"/etc/systemd/system",
	"/run/systemd/system",
	"/run/systemd/generator",
	"/usr/local/lib/systemd/system",
	"/usr/lib/systemd/system",
	"/lib/systemd/system",
};

static bool
find_file(const char *unit, char path[PATH_MAX], struct stat *st)
{
	for (size_t i = 0; i < nitems(folders); i++) {
		snprintf(path, PATH_MAX, "%s/%s", folders[i], unit);
		if (stat(path, st) == 0)
			return S_ISREG(st->st_mode);
	}
	return false;
}

bool
unit_has_type(const char *unit, const char *suffix)
{
	const char *dot = strrchr(unit, '.');

	return dot != NULL && strcmp(dot, suffix) == 0;
}

const char *
unit_sibling(const char *unit, const char *suffix,
    char sibling[SERVICE_NAME_MAX])
{
	const char *dot = strrchr(unit, '.');

	snprintf(sibling, SERVICE_NAME_MAX, "%.*s%s",
	    dot != NULL ? (int)(dot - unit) : 0, unit, suffix);
	return sibling;
}

bool
unit_is_older(const char *unit, uint64_t time)
{
	char path[PATH_MAX];
	struct stat st;

	return find_file(unit, path, &st) && timespec_to_ms(st.st_ctim) < time;
}

static bool
has_bus_name(const char *path)
{
	FILE *file = fopen(path, "re");
	bool found = file == NULL;
	char line[256];

	while (!found && fgets(line, sizeof(line), file) != NULL)
		found = strncmp(&line[strspn(line, " \t")], "BusName", 7) == 0;
	if (file != NULL)
		fclose(file);
	return found;
}

bool
unit_is_activatable(const char *service)
{
	char path[PATH_MAX], name[SERVICE_NAME_MAX];
	struct stat st;

	return find_file(unit_sibling(service, ".socket", name), path, &st) ||
	    find_file(unit_sibling(service, ".path", name), path, &st) ||
	    (find_file(service, path, &st) && has_bus_name(path));
}

uint64_t
unit_timer_stamp(const char *timer)
{
	char path[PATH_MAX];
	struct stat st;

	snprintf(path, sizeof(path), STAMP_PREFIX "%s", timer);
	return stat(path, &st) == 0 ? timespec_to_ms(st.st_mtim) : 0;
}
