#ifndef SANDBOX_INIT_INIT_H
#define SANDBOX_INIT_INIT_H

#include <sys/types.h>

#include "common/exec_request.h"

#define EXIT_PICKET 125
#define FD(passed)  (INIT_FD_FIRST + INIT_FD_##passed)

/* What sudo passes over its socket: these, and then signals, a byte each. */
enum {
	SUDO_ORDER = 3, /* after the standard streams */
	SUDO_FDS,
};

/* ids.c */
/* Like fork, but the child's ids are as on the machine, and it is root. */
pid_t ids_fork(uid_t, gid_t);

/* output.c */
/* Puts pipes of gVisor's own in the place of the outputs that were passed. */
void output_divert(const struct exec_request *);
/* In the child, which only writes. */
void output_leave(void);
/* As process 1. Passes on the output, and then the status of that child. */
_Noreturn void output_serve(pid_t);

/* furnish.c: makes the throw-away root the user's machine. */
void furnish(const struct exec_request *);

/* start.c */
/* In a session of its own. Returns the pid. */
pid_t command_start(const struct exec_request *, const int streams[3],
    bool terminal);
/* Blocks SIGCHLD, and returns a descriptor that shows it. */
int command_watch(void);
/* Reaps all that have ended. If that child has, gives a shell's status. */
bool command_reap(int watch, pid_t, uint8_t *status);

/* sudo.c */
int sudo_main(int argc, char **argv);

/* grant.c: the other end of sudo. */
int grant_listen(void);
void grant_serve(int listener);

#endif
