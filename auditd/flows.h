/* Connections: the kernel's samples of them, and the names that flowd read. */
#ifndef AUDITD_FLOWS_H
#define AUDITD_FLOWS_H

#include "auditd/evidence.h"

/* Sets up flowd as a peer. */
void flows_init(void);
/* Counts a refused packet; in audit mode, perhaps once its name is known. */
void flows_sample(const struct five_tuple *);
/* Counts those that still wait for a name. */
void flows_finish(void);

#endif
