/* How root tries something as another account, for a moment. */
#ifndef COMMON_RIGHTS_H
#define COMMON_RIGHTS_H

#include <sys/types.h>

#include "common/util.h"

struct account {
	uid_t uid;
	gid_t gid;
};

/* Its groups, the primary one included. The caller frees them. */
gid_t *account_groups(const struct account *, size_t *count);

/* Takes its effective ids and groups. Any failure is fatal. */
void rights_borrow(const struct account *);
/* Does nothing if none are borrowed. Leaves errno alone. */
void rights_return(void);

#endif
