/* Masks secrets in the copy of a task's output that is stored. */
#ifndef SANDBOX_CLIENT_MASK_H
#define SANDBOX_CLIENT_MASK_H

#include <stdio.h>

#include "common/util.h"

/* A shorter secret is not masked: it would be found all over ordinary text. */
#define SECRET_MIN 4

/* The state of one stream. It starts zeroed. */
struct mask {
	char *pending; /* bytes not yet written, which may begin a secret */
	size_t size;
	size_t hidden; /* how many of them are the rest of a masked secret */
};

/* Adds each line of the value as a secret, for all streams. */
void mask_add(const char *value);
/* Writes the data with *** for each secret. A size of zero ends the stream. */
void mask_write(struct mask *, FILE *, const char *data, size_t size);

#endif
