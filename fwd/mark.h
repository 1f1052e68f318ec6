/* A TCP connection's conntrack mark. Both calls return an errno. */
#ifndef FWD_MARK_H
#define FWD_MARK_H

#include "proto/probe.h"

int mark_get(const struct five_tuple *tuple, uint32_t *mark);
/* Changes only the bits in the mask, and makes no entry. */
int mark_set(const struct five_tuple *tuple, uint32_t mask, uint32_t bits);

#endif
