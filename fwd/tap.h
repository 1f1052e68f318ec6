/*
 * The sockets on which the kernel shows packets. Binding one takes our
 * capability; reading it takes none, and is left to another role.
 */
#ifndef FWD_TAP_H
#define FWD_TAP_H

#include "common/util.h"

/* Binds a free NFLOG group, and returns it. Failure is fatal. */
uint16_t tap_bind_log(int fd);
/* The kernel hands over the samples that it was saving up. */
void tap_unbind_log(int fd, uint16_t group);

#endif
