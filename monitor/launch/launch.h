#ifndef MONITOR_LAUNCH_LAUNCH_H
#define MONITOR_LAUNCH_LAUNCH_H

#include "common/policy/plan.h"

/* view.c: as root. Gives us a mount namespace of our own. */
void view_make(const struct plan *, const struct address *front,
    bool abstract_sockets_closed);

/* restrict.c */
/* Does restrict_self() keep us from abstract sockets outside? */
bool restrict_closes_abstract_sockets(void);
/* As the user, with no_new_privs. */
void restrict_self(void);

#endif
