/*
 * Whole writes. Both calls wait, also on a non-blocking descriptor, and return
 * false with errno set. picket-init links this file, so it calls only libc.
 */
#ifndef COMMON_STREAM_H
#define COMMON_STREAM_H

#include "common/util.h"

bool stream_write(int fd, const void *, size_t);
/* Copies until the end of the input. */
bool stream_copy(int from, int to);

#endif
