#include <errno.h>
#include <unistd.h>

#include "auditd/describe.h"
#include "auditd/flowlog.h"
#include "common/role.h"

#define FLOW_LOG_MAX (4 << 20)
#define EVENT_MAX    4096
/*
 * This much is reserved, so that a flood of attempts cannot keep a finding out.
 */
#define FINDINGS_ROOM ((uint64_t)FINDINGS_MAX * EVENT_MAX)

static int log_fd = -1;

void
flowlog_open(int fd)
{
	log_fd = fd;
}

/* Writes one line, unless the file would grow past `limit`. Frees `details`. */
static void
append(const char *event, json_t *details, uint64_t limit)
{
	json_t *object = json_object();
	char line[EVENT_MAX];
	size_t len;

	put_count(object, "time", wall_ms());
	put_text(object, "event", event);
	json_object_update_new(object, details);
	len = json_dumpb(object, line, sizeof(line), JSON_COMPACT);
	json_decref(object);
	if (len >= sizeof(line) || evidence->flow_log_bytes + len >= limit) {
		evidence->flow_log_lost++;
		return;
	}
	line[len++] = '\n';
	evidence->flow_log_bytes += len;
	errno = ENOSPC; /* for a short write, which sets no errno */
	if (write(log_fd, line, len) != (ssize_t)len) {
		/*
		 * Stop writing, since a line that follows a partial one would
		 * not parse.
		 */
		evidence->flow_log_bytes = FLOW_LOG_MAX;
		finding_send(self.monitor, true, CONTROL_NONE,
		    "evidence_write_failed", "events.jsonl: %s",
		    strerror(errno));
	}
}

void
flowlog_attempt(const struct attempt_counter *s)
{
	json_t *details;

	if (log_fd == -1)
		return;
	details = describe_destination(&s->attempt);
	json_object_update_new(details, describe_activity(&s->attempt));
	append(s->attempt.service != 0 ? "system_service" : "network", details,
	    FLOW_LOG_MAX - FINDINGS_ROOM);
}

void
flowlog_finding(const struct finding *f)
{
	if (log_fd != -1)
		append("finding", describe_finding(f), FLOW_LOG_MAX);
}
