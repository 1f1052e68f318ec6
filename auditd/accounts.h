/* What the report says of GitHub's storage accounts. */
#ifndef AUDITD_ACCOUNTS_H
#define AUDITD_ACCOUNTS_H

#include <jansson.h>

#include "proto/chan.h"

/* The handler for dnsd's MSG_STORAGE_AUTH_SEEN. */
bool accounts_on_vouched(const struct message *);
/* Each account that is open, and who opened it. */
json_t *accounts_describe(void);
void accounts_put_warnings(json_t *warnings);

#endif
