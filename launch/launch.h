#ifndef LAUNCH_LAUNCH_H
#define LAUNCH_LAUNCH_H

#include "common/role.h"

/* view.c: as root. Gives us a mount namespace of our own. */
void view_make(const struct plan *, const struct address *stub,
    bool abstract_sockets_closed);

/* Newer than some of the headers that we build with. */
#define FS_REFER    (1ULL << 13)
#define FS_TRUNCATE (1ULL << 14)

/* restrict.c */
/* The architecture of this machine's 32-bit programs, for seccomp. */
uint32_t restrict_narrow_arch(void);
/* Adds Landlock's rights on that object to a ruleset, and closes the object. */
bool restrict_grant(int ruleset, uint64_t rights, int object);
/* Does restrict_self() keep us from abstract sockets outside? */
bool restrict_closes_abstract_sockets(void);
/* As the user, with no_new_privs. `nested` if a domain for files follows. */
void restrict_self(bool nested);

/* warden/: for a plan that confines, and as the user. */
extern struct peer supervisor_peers[ROLES];

/* Any rule that cannot be enforced is fatal. */
void supervisor_prepare(void);
/* Returns only in a child, which is held to the policy. */
void supervisor_start(void);

#endif
