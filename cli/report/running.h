/*
 * Gets a fresh report from a running guard. A guard that has died, or cannot
 * write, leaves its last report behind, and that must not pass for healthy.
 */
#ifndef CLI_REPORT_RUNNING_H
#define CLI_REPORT_RUNNING_H

#include "cli/report/model.h"

enum liveness {
	GUARD_ALIVE,
	GUARD_DEAD,
	/* Its FIFO cannot be opened, so the report's age decides. */
	GUARD_UNKNOWN,
};

/* Asks the guard to rewrite the report at `path`, and waits until it has. */
enum liveness running_refresh(const char *path);
/*
 * Adds a critical finding to a stale report, unless it already has one. Returns
 * true if it changed the report.
 */
bool running_mark_if_stale(json_t *, enum liveness);

#endif
