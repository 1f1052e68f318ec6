/*
 * Reads and writes a TCP connection's conntrack mark, and lists connections.
 * Each function returns an errno.
 */
#ifndef FWD_MARK_H
#define FWD_MARK_H

#include "proto/probe.h"

int mark_get(const struct five_tuple *tuple, uint32_t *mark);
/* Changes only the bits in the mask. It never creates a conntrack entry. */
int mark_set(const struct five_tuple *tuple, uint32_t mask, uint32_t bits);

/* Calls the function with each established TCP connection that has SNAT. */
int mark_list_masqueraded(void (*)(const struct five_tuple *, void *), void *);

#endif
