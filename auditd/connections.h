/*
 * Counts the job's connections, from the kernel's NFLOG samples and from the
 * server names that flowd read.
 */
#ifndef AUDITD_CONNECTIONS_H
#define AUDITD_CONNECTIONS_H

#include "auditd/evidence.h"

/* Installs the message table for flowd. */
void connections_init(void);
/*
 * Counts a refused packet. In audit mode, a packet to a port of the name check
 * first waits for flowd to send the connection's server name.
 */
void connections_add_sample(const struct five_tuple *, uint8_t service);
/* Counts the samples that still wait for a name, under the name from DNS. */
void connections_flush(void);

#endif
