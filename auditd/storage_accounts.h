/* The report's members about GitHub's Azure storage accounts. */
#ifndef AUDITD_STORAGE_ACCOUNTS_H
#define AUDITD_STORAGE_ACCOUNTS_H

#include <jansson.h>

#include "proto/chan.h"

/* The handler for dnsd's MSG_STORAGE_AUTH_SEEN. */
bool storage_accounts_on_auth(const struct message *);
/* Returns "storage_accounts": each one that is open, and who opened it. */
json_t *storage_accounts_describe(void);
/* Adds the members about storage accounts to "warnings". */
void storage_accounts_put_warnings(json_t *warnings);
/*
 * Notes that a step has used the name, if that is a storage account and the
 * job lacks --allow-github-artifacts.
 */
void storage_accounts_note_step(const struct name *);
/* True if storage_accounts_note_step() would change the report. */
bool storage_accounts_would_note(const struct name *);

#endif
