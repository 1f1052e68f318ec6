/*
 * The rules that a sandbox's table adds to a command's, which are in layout.c.
 */
#ifndef FWD_TASK_H
#define FWD_TASK_H

#include "common/policy/plan.h"
#include "proto/firewall.h"

void task_chains(const struct plan *, const struct msg_firewall *);
/* Each adds rules to the current chain. */
void task_output(void);
void task_input(const struct msg_firewall *);

#endif
