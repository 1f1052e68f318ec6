/*
 * The work of "picket ps", "kill" and "logs", on the tasks of the user that we
 * run as. Any failure is fatal.
 */
#ifndef SANDBOX_CLIENT_TASKS_H
#define SANDBOX_CLIENT_TASKS_H

#include <stdbool.h>

/* Prints a table of the running tasks or, with `all`, of every task. */
void tasks_list(bool all);
/* Ends a task, and waits until its picket process has exited. */
void task_kill(const char *id);
/* Copies a file from the task's directory to stdout. */
void task_print_file(const char *id, const char *name);

#endif
