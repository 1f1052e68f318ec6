#ifndef COMMON_LANDLOCK_H
#define COMMON_LANDLOCK_H

enum {
	ABI_REFER = 2,	/* Linux 5.19; the least that picket exec needs */
	ABI_SCOPES = 6, /* Linux 6.12 */
};

/* The kernel's version of Landlock, or -1 if it has none or has it off. */
int landlock_abi(void);

#endif
