#include <sys/stat.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/report/running.h"

#define REFRESH_TIMEOUT_MS 10000
#define POLL_MS		   5
#define STALE_MS	   30000
#define STALE_CODE	   "evidence_stale"

/*
 * The monitor renames each new report into place, so a new inode number shows
 * that the guard answered, whatever the clock does. Opening the FIFO fails with
 * ENXIO if the guard has stopped reading it.
 */
enum liveness
running_refresh(const char *path)
{
	uint64_t deadline = now_ms() + REFRESH_TIMEOUT_MS;
	struct stat old, new;
	char fifo[PATH_MAX];
	bool requested;
	int fd;

	snprintf(fifo, sizeof(fifo), "%.*s/refresh",
	    (int)(strrchr(path, '/') - path), path);
	if (stat(path, &old) == -1 ||
	    (fd = open(fifo, O_WRONLY | O_NONBLOCK | O_CLOEXEC)) == -1)
		return errno == ENXIO ? GUARD_DEAD : GUARD_UNKNOWN;
	requested = write(fd, "\n", 1) == 1 || errno == EAGAIN;
	close(fd);
	while (requested && now_ms() < deadline) {
		usleep(POLL_MS * 1000);
		if (stat(path, &new) == 0 && new.st_ino != old.st_ino)
			return GUARD_ALIVE;
	}
	return GUARD_DEAD;
}

bool
running_mark_if_stale(json_t *json, enum liveness liveness)
{
	json_t *warnings = json_object_get(json, "warnings");
	json_int_t updated = member_count(json, "updated");

	if (liveness == GUARD_ALIVE ||
	    member_count(warnings, "critical_findings") > 0 ||
	    (liveness == GUARD_UNKNOWN &&
		llabs((json_int_t)wall_ms() - updated) < STALE_MS))
		return false;
	json_object_set_new(warnings, "critical_findings", json_integer(1));
	json_array_append_new(json_object_get(warnings, "critical_codes"),
	    json_string(STALE_CODE));
	json_array_append_new(json_object_get(json, "findings"),
	    json_pack("{ss ss ss si sI}", "severity", "critical", "code",
		STALE_CODE, "detail",
		"the guard has stopped writing its report; see its log",
		"count", 1, "first_seen", updated));
	json_string_set(json_object_get(json, "result"), "critical");
	json_string_set(json_object_get(json_object_get(json, "controls"),
			    "resident_health"),
	    "critical");
	return true;
}
