/* Finds where GitHub's runner is installed, and the proxy that it uses. */
#ifndef COMMON_POLICY_RUNNER_INSTALL_H
#define COMMON_POLICY_RUNNER_INSTALL_H

#include "common/policy/compiler.h"
#include "common/policy/input.h"

/* The variables of RunnerWebProxy.cs in actions/runner. */
enum proxy_variable {
	PROXY_HTTP,
	PROXY_HTTPS,
	PROXY_BYPASS, /* no_proxy */
	PROXY_VARIABLES,
};

struct runner_install {
	char folder[PATH_MAX]; /* empty if no runner was found */
	/* Each variable in lower case, which wins, and then in capitals. */
	const char *variables[PROXY_VARIABLES][2];
};

/*
 * Looks for the runner of --runner-service, or else for the oldest
 * Runner.Listener of the job's user.
 */
void runner_install_find(struct runner_install *, const struct compiler *);
/* Reads a regular file of the runner's folder, as the job's user. */
bool runner_install_read(const struct runner_install *, const struct compiler *,
    const char *name, struct input *);
/* Returns the variable's value for the runner, or NULL if it has none. */
const char *runner_install_variable(const struct runner_install *,
    enum proxy_variable);

#endif
