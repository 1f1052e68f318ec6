/*
 * A task's record is a folder of its user's, which the task's picket keeps
 * locked. So the file system decides whose tasks one may see and end, and root
 * has no part in it.
 */
#ifndef SANDBOX_CLIENT_RECORD_H
#define SANDBOX_CLIENT_RECORD_H

#include <jansson.h>

#include "common/util.h"

#define RECORD_OUTPUT "output"
#define RECORD_FLOWS  "events.jsonl"
#define RECORD_REPORT "report.json"
#define RECORD_SWITCH "switch" /* a FIFO, while the task runs */
#define RECORD_IMAGE  "image"  /* the same, but a folder */

struct record {
	char path[128];
	int folder;
	json_t *state; /* of task.json */
	bool is_running;
};

/* Tidies after crashes, removes what has expired, and shows `each` the rest. */
void records_sweep(void (*each)(const char *id, const struct record *));

/* Any failure is fatal. */
void record_begin(struct record *, const char *id, uint32_t keep_seconds,
    const char *tier, const char *command, uint32_t timeout_seconds);
int record_create(const struct record *, const char *name);
/* A status of -1 says that the task crashed. */
void record_end(struct record *, int status);

/* False if the user has no such task. */
bool record_open(struct record *, const char *id);

#endif
