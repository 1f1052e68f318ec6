/* The first SYN to a refused destination waits while its sender is named. */
#ifndef FWD_HOLD_H
#define FWD_HOLD_H

#include "proto/probe.h"

/* Binds the queue that an earlier life had, or for 0 a free one. */
void hold_start(int fd, uint16_t *queue);
/* The handler for auditd's MSG_RELEASE. */
bool hold_on_release(const struct message *);

#endif
