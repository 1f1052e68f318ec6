#include <sys/syscall.h>

#include <linux/landlock.h>
#include <stddef.h>
#include <unistd.h>

#include "common/landlock.h"

int
landlock_abi(void)
{
	return syscall(SYS_landlock_create_ruleset, NULL, 0,
	    LANDLOCK_CREATE_RULESET_VERSION);
}
