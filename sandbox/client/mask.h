/* Keeps secrets out of the output that is stored. */
#ifndef SANDBOX_CLIENT_MASK_H
#define SANDBOX_CLIENT_MASK_H

#include <stdio.h>

#include "common/util.h"

/* Anything shorter would be found all over ordinary text. */
#define SECRET_MIN 4

/* One stream's bytes that may yet turn out to begin a secret. Starts zeroed. */
struct mask {
	char *held;
	size_t size;
	size_t hidden; /* how many of them belong to a secret already */
};

/* Each line of the value counts as a secret. */
void mask_add(const char *value);
/* Writes *** for each secret. A size of zero ends the stream. */
void mask_write(struct mask *, FILE *, const char *data, size_t size);

#endif
