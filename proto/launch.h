/* Starting and ending the command of picket exec. */
#ifndef PROTO_LAUNCH_H
#define PROTO_LAUNCH_H

#include "common/address.h"
#include "proto/msg.h"

enum {
	/* To picket-launch, which becomes the command at MSG_START. */
	MSG_FRONT = 0x380, /* msg_front */
	/* From the monitor to picket. */
	MSG_BEGUN, /* from here on, there is something to clear away */
	MSG_ENDED, /* msg_ended: and now there is not */
};

/* The address for the job's resolv.conf. */
struct msg_front {
	struct address address;
};
MSG_SIZE(msg_front, 17);

struct msg_ended {
	uint8_t status;
	uint8_t reported; /* the monitor's ledger holds the report */
};
MSG_SIZE(msg_ended, 2);

/*
 * The table reads back right; this shows that it also knows the launcher's
 * sockets, and exits if it does not.
 */
void launch_try_firewall(const struct address *front);

#endif
