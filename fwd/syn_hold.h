/*
 * The rules queue the first SYN to a refused destination, and fwd holds it
 * there until auditd has identified the process that sent it.
 */
#ifndef FWD_SYN_HOLD_H
#define FWD_SYN_HOLD_H

#include "common/util.h"

/*
 * Binds the socket to `*queue`, and starts to read it. If `*queue` is 0, as it
 * is unless fwd has restarted, a free number is chosen and stored there.
 */
void syn_hold_start(int fd, uint16_t *queue);

#endif
