/*
 * When conntrack's table is full, the kernel drops new connections or evicts
 * others, and allowed work hangs. Its counters show whether that has happened.
 */
#ifndef FWD_CONNTRACK_FULL_H
#define FWD_CONNTRACK_FULL_H

#include "common/util.h"

/* Returns how often this network namespace has found the table full. */
uint32_t conntrack_overflows(void);
/* Raises a finding if that count has grown past `*seen`, and updates it. */
void conntrack_check_overflows(uint32_t *seen);

#endif
