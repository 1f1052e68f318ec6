/* The caller's environment variables, and those that a sandbox gets. */
#ifndef SANDBOX_CLIENT_ENVIRONMENT_H
#define SANDBOX_CLIENT_ENVIRONMENT_H

#include "common/policy/task.h"
#include "sandbox/client/strlist.h"

/*
 * Returns the variables in a file that "env -0" wrote, where "-" is standard
 * input. For a NULL path it returns our own. Any failure is fatal.
 */
char **environment_read(const char *path);
/* Returns a variable's value, or NULL if it is unset or empty. */
const char *environment_get(char **env, const char *name);
/*
 * Returns the command's variables, and gives the secrets among them to
 * mask_add(). The tier may be NULL. `given` has the values of --env. Notes
 * problems.
 */
char **environment_build(char **caller_env, const struct task *tier,
    const struct strlist *given);
/* Returns the user's home folder in the password database, in static memory. */
const char *environment_home(void);

#endif
