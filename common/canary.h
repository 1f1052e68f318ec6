#ifndef COMMON_CANARY_H
#define COMMON_CANARY_H

#include "common/address.h"

/*
 * The table reads back right; this shows that it also knows the launcher's
 * sockets, and exits if it does not.
 */
void canary_check(const struct address *stub);

#endif
