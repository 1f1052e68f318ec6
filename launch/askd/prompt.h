/* Asks one question at a time, on a terminal that the job shares. */
#ifndef LAUNCH_ASKD_PROMPT_H
#define LAUNCH_ASKD_PROMPT_H

#include "common/role.h"

/* The handlers of MSG_TERMINAL and MSG_FREEZER, which come in that order. */
bool prompt_on_terminal(const struct message *);
bool prompt_on_freezer(const struct message *);
/*
 * Freezes the job and asks. `done` is called from the event loop, while the job
 * is still frozen.
 */
void prompt_begin(unsigned line, const char *text, void (*done)(bool approved));
/* Restores the terminal's modes, and thaws the job. */
void prompt_end(void);

#endif
