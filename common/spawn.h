/* Starting one of Picket's own executables. */
#ifndef COMMON_SPAWN_H
#define COMMON_SPAWN_H

#include <sys/types.h>

#include <limits.h>
#include <signal.h>

#include "proto/msg.h"

struct spawn {
	const char *name; /* "dnsd" for picket-dnsd */
	int parent;	  /* these four become FD_PARENT and the rest */
	int plan;
	int jail; /* jail and ledger may be -1 */
	int state;
	int cgroup; /* to be born in, or -1 */
	/*
	 * If not NULL, the child gets these arguments, and keeps our standard
	 * descriptors, environment and process group.
	 */
	char *const *args;
};

/* Returns the pid. No other descriptor is inherited. Failure is fatal. */
pid_t spawn(const struct spawn *);
/* The same, with a new channel as its `parent`. Returns our end of that. */
int spawn_paired(struct spawn, pid_t *);
/* The same, but in place of this process. */
_Noreturn void spawn_here(const struct spawn *);
/* Blocks SIGCHLD and the signals that are passed on to a command. */
void spawn_block_signals(sigset_t *blocked);
/* Where the helper lies, judging by where this executable does. */
void spawn_path(const char *name, char path[PATH_MAX]);
/* The same for a file that lies with the helpers. */
void spawn_data_path(const char *file, char path[PATH_MAX]);

#endif
