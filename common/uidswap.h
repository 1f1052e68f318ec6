/* How root tries something as another account, for a moment. */
#ifndef COMMON_UIDSWAP_H
#define COMMON_UIDSWAP_H

#include <sys/types.h>

#include "common/util.h"

struct account {
	uid_t uid;
	gid_t gid;
};

/* Its groups, the primary one included. The caller frees them. */
gid_t *account_groups(const struct account *, size_t *count);

/* Takes its effective ids and groups. Any failure is fatal. */
void temporarily_use_uid(const struct account *);
/* Does nothing if none are borrowed. Leaves errno alone. */
void restore_uid(void);

#endif
