/* One question at a time, on a terminal that the job shares. */
#ifndef LAUNCH_ASKD_PROMPT_H
#define LAUNCH_ASKD_PROMPT_H

#include "common/role.h"

bool prompt_on_terminal(const struct message *);
bool prompt_on_freezer(const struct message *);
/* `done` is called from the event loop, while the job is still frozen. */
void prompt_begin(unsigned line, const char *text, void (*done)(bool approved));
/* Gives the terminal back as it was, and lets the job go on. */
void prompt_end(void);

#endif
