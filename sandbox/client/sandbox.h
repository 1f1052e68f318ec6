/* picket sandbox. All of it runs as the user; see proto/sandbox.h. */
#ifndef SANDBOX_CLIENT_SANDBOX_H
#define SANDBOX_CLIENT_SANDBOX_H

#include <limits.h>

#include "cli/command.h"
#include "cli/problem.h"
#include "common/policy/fence.h"
#include "common/exec_request.h"
#include "proto/sandbox.h"

/* A list of strings that ends in NULL once it has any. */
struct words {
	char **list;
	size_t count;
};

void words_add(struct words *, const char *format, ...) PRINTF_LIKE(2, 3);

extern struct sandbox {
	/* As given. */
	const char *given_workspace;
	const char *rootfs;
	const char *environ_path;
	struct words given_env;
	struct task given_task;
	bool allows_credentials;
	bool anchors_policy;

	char workspace[PATH_MAX]; /* its real path */
	const struct task *tier;  /* or NULL */
	struct words env;
	struct mount_table view;
	uint32_t keep_seconds;
} sandbox;

/* settings.c: the rows of the option table. */
typedef void option_setter(struct options *, const char *);

option_setter sandbox_set_workspace, sandbox_set_persist, sandbox_set_network,
    sandbox_set_env, sandbox_set_environ, sandbox_set_rootfs,
    sandbox_set_credentials, sandbox_set_anchor, sandbox_set_memory,
    sandbox_set_cpus, sandbox_set_timeout;
/* Before the policy is read, and after. Both note problems. */
void sandbox_begin(struct options *);
void sandbox_compile(struct options *);

/* main.c: reaches picket-sandboxd, and gives up root if we have it. */
void sandbox_connect(const struct account *);

/* environment.c */
void environment_read(void);
/* The caller's variable, or NULL if it is unset or empty. */
const char *environment_get(const char *name);
void environment_build(void);

/* checkout.c: notes credentials, and lists where git keeps its own files. */
void checkouts_scan(struct words *git_paths);

/* view.c */
/* `kept` stay read-only if the workspace persists. */
void view_build(struct fence *, const struct words *kept);
void view_add(const char *path, enum mount_kind);
/* The innermost sight that holds the path, or NULL. */
const struct mount_entry *view_holder(const char *path);
/* Makes it read-only, and keeps it from being made if it is missing. */
void view_protect(const char *path);
/* An empty folder in the workspace, which stays only if it gets filled. */
void view_reserve(const char *path);

/* rules.c: a policy's [filesystem] section, as sights. */
void rules_apply(struct fence *);

/* image.c: puts the root's path in the view, unpacking it in that folder. */
void image_fetch(const char *name, const char *folder);

/* relay.c */
struct event_base;
/* Fills in the descriptors, and says in the order if there is a terminal. */
void relay_start(struct event_base *, int log, struct exec_request *,
    int passed[INIT_FD_STATUS]);
/* Shows what Picket's own processes write to that pipe. */
void relay_messages(struct event_base *, int fd);
/* False if output was lost, which the command cannot have noticed. */
bool relay_finish(void);

#endif
