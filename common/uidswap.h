/* Lets root act as another account for a moment, and then return. */
#ifndef COMMON_UIDSWAP_H
#define COMMON_UIDSWAP_H

#include <sys/types.h>

#include "common/util.h"

struct account {
	uid_t uid;
	gid_t gid;
};

/* Returns the account's groups, with the primary one. The caller frees them. */
gid_t *account_groups(const struct account *, size_t *count);

/* Takes the account's effective ids and groups. Any failure is fatal. */
void temporarily_use_uid(const struct account *);
/* Undoes temporarily_use_uid(), if that was called. Preserves errno. */
void restore_uid(void);

#endif
