/* The grants for the listed names that /etc/hosts defines. */
#ifndef FWD_HOSTS_H
#define FWD_HOSTS_H

#include "proto/dns.h"

/* The grants expire like those of an answer, so they are renewed this often. */
#define HOSTS_RENEW_MS (TTL_MAX_MS / 3)

void hosts_grant(const struct plan *);
/* Adds rules that send the packets with such a grant to `chain`. */
void on_hosts_grant(const struct plan *, const char *chain);

#endif
