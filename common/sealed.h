/*
 * Passing a large structure between processes in a sealed memfd. The seals keep
 * the sender from changing it after the receiver has checked it.
 */
#ifndef COMMON_SEALED_H
#define COMMON_SEALED_H

#include <stddef.h>

/*
 * Returns a sealed memfd of `size` bytes, which begins with the `used` bytes
 * given and is zero after them. Failure is fatal.
 */
int sealed_store(const void *, size_t used, size_t size);
/* The same in two calls, for a caller that fills the memfd in between. */
int sealed_begin(size_t size);
int sealed_finish(int fd);
/* Maps it read-only. Returns NULL unless it is a sealed memfd of that size. */
const void *sealed_map(int fd, size_t size);

#endif
