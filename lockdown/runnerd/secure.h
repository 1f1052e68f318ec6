/* Closing the memory of one Listener or Worker. */
#ifndef LOCKDOWN_RUNNERD_SECURE_H
#define LOCKDOWN_RUNNERD_SECURE_H

#include "common/runner.h"
#include "common/uidswap.h"

/* Closes whatever is still open, and logs each failure. */
void secure_runner(const struct runner *, const struct account *job);

#endif
