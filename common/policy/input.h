/* Reading a whole file or pipe, up to a size limit. */
#ifndef COMMON_POLICY_INPUT_H
#define COMMON_POLICY_INPUT_H

#include "common/account.h"

/* The text has no byte order mark, and ends in a NUL. The caller frees it. */
struct input {
	char *text;
	size_t size;
};

/*
 * Reads the descriptor and closes it. If the file is longer than `max`, so is
 * the size, and the text is incomplete. Returns false with errno set on
 * failure, and also if `fd` is the -1 of a failed open.
 */
bool input_from_fd(struct input *, int fd, size_t max);
/* The same for a path, which account_open_named() opens. */
bool input_read(struct input *, const struct account *, const char *path,
    size_t max);

#endif
