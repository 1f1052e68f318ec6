#ifndef LAUNCH_RESOLVERS_H
#define LAUNCH_RESOLVERS_H

/*
 * Hides from this process the sockets through which glibc would ask a daemon
 * for names. Needs root. On most machines there are none, and it does nothing.
 */
void resolvers_hide(void);

#endif
