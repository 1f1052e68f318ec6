/*
 * The monitor's talk with picket-lockdown, which locks the machine down, and
 * the baseline that picket-lockdown leaves for the probe.
 *
 * picket-lockdown answers each request or exits. If it exits before
 * MSG_LOCKDOWN_COMMIT, as it does when the channel closes, it undoes all that
 * it did.
 */
#ifndef PROTO_LOCKDOWN_H
#define PROTO_LOCKDOWN_H

#include "proto/event.h"

enum {
	/* From the monitor, in this order. */
	MSG_LOCKDOWN_CHECK = 0x500, /* changes nothing */
	MSG_LOCKDOWN_APPLY,	    /* struct address: for resolv.conf */
	MSG_LOCKDOWN_COMMIT,
	/* To the monitor, which also gets MSG_INVENTORY and MSG_LOG. */
	MSG_LOCKDOWN_CHECKED,
	MSG_LOCKDOWN_APPLIED, /* msg_controls, and the baseline's memfd */
	/* From the monitor to the probe. */
	MSG_BASELINE, /* that memfd */
};

#endif
