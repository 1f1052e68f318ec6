/*
 * A hold delays a refusal until auditd has identified the process behind it.
 * A refused socket is closed at once, and the probe could then not find its
 * owner. The caller begins a hold, sends its id to auditd, and refuses in the
 * callback.
 */
#ifndef COMMON_HOLD_H
#define COMMON_HOLD_H

#include "proto/probe.h"

typedef void hold_fn(void *arg);

/*
 * Begins a hold and returns its id, which is never 0. `done` is called once:
 * when auditd sends MSG_RELEASE with that id, or after HOLD_MS. The caller
 * limits how many holds it begins.
 */
uint64_t hold_begin(hold_fn *done, void *arg);
/*
 * Both end a hold now, and only hold_release() calls its `done`. They do
 * nothing for id 0 or a hold that has ended, as it has inside its `done`.
 */
void hold_release(uint64_t id);
void hold_cancel(uint64_t id);
/* The handler for auditd's MSG_RELEASE. */
bool hold_on_release(const struct message *);

#endif
