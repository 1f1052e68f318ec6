/*
 * An audited job may rewrite resolv.conf, and only the probe can read the file
 * again.
 */
#ifndef AUDITD_PROBE_NAMESERVERS_H
#define AUDITD_PROBE_NAMESERVERS_H

#include "proto/chan.h"

/*
 * Handles MSG_DNS_REPLY. It sends the message back unparsed, and says in it
 * whether resolv.conf names the server.
 */
bool nameservers_on_reply(const struct message *);

#endif
