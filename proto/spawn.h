/* Starting one of Picket's own executables. */
#ifndef PROTO_SPAWN_H
#define PROTO_SPAWN_H

#include <sys/types.h>

#include <limits.h>

#include "proto/msg.h"

struct spawn {
	const char *name; /* "dnsd" for picket-dnsd */
	int parent;	  /* these four become FD_PARENT and the rest */
	int plan;
	int jail; /* jail and ledger may be -1 */
	int ledger;
	int cgroup; /* to be born in, or -1 */
	/*
	 * If not NULL, the child gets these arguments, and keeps our standard
	 * descriptors, environment and process group.
	 */
	char *const *args;
};

/* Returns the pid. No other descriptor is inherited. Failure is fatal. */
pid_t spawn(const struct spawn *);
/* Where the helper lies, judging by where this executable does. */
void spawn_path(const char *name, char path[PATH_MAX]);

#endif
