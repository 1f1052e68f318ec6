/* The names in /etc/hosts, for which no query shows that the job used them. */
#ifndef AUDITD_HOSTS_H
#define AUDITD_HOSTS_H

#include "common/five_tuple.h"

/* Puts the names in the name cache. */
void hosts_init(void);
/* Counts an allowed connection under the listed name of its address, if any. */
void hosts_add_sample(const struct five_tuple *);

#endif
