/*
 * The messages between the monitor and picket-lockdown, and the one that takes
 * the baseline on to the probe.
 *
 * picket-lockdown either answers a request or exits. It also exits when the
 * channel closes. If it exits before MSG_LOCKDOWN_COMMIT, it undoes all that it
 * did.
 */
#ifndef PROTO_LOCKDOWN_H
#define PROTO_LOCKDOWN_H

#include "proto/event.h"

enum {
	/* From the monitor, in this order. */
	MSG_LOCKDOWN_CHECK = 0x500, /* only repairs owners and modes */
	MSG_LOCKDOWN_APPLY,	    /* struct address: the stub address */
	MSG_LOCKDOWN_COMMIT,
	/* To the monitor, which also gets MSG_INVENTORY and MSG_LOG. */
	MSG_LOCKDOWN_CHECKED,
	MSG_LOCKDOWN_APPLIED, /* msg_controls, and the baseline's memfd */
	/* From the monitor to the probe. */
	MSG_BASELINE, /* that memfd */
};

#endif
