#ifndef FWD_LAYOUT_H
#define FWD_LAYOUT_H

#include "fwd/survey.h"
#include "proto/firewall.h"

/* The first rule of each of these counts the packets that it stops. */
#define CHAIN_REFUSED "refused"
#define CHAIN_INBOUND "inbound"

/* The numbers under which the kernel shows packets to the other roles. */
struct taps {
	uint16_t log_group;
	uint16_t hold_queue;
};

/* Fills in `table`. The survey is empty for a command's scope. */
void layout_build(const struct plan *, const struct msg_firewall *,
    const struct taps *, const struct survey *);

#endif
