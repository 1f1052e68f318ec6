/* Starting and ending the command of picket exec. */
#ifndef PROTO_LAUNCH_H
#define PROTO_LAUNCH_H

#include "common/address.h"
#include "proto/msg.h"

enum {
	/* To picket-launch, which becomes the command at MSG_START. */
	MSG_STUB_ADDRESS = 0x380, /* msg_stub_address */
	/* From the monitor to picket. */
	MSG_GUARD_STARTED, /* from here on, there is something to clear away */
	MSG_GUARD_ENDED,   /* msg_guard_ended: and now there is not */
};

/* The address for the job's resolv.conf. */
struct msg_stub_address {
	struct address address;
};
MSG_SIZE(msg_stub_address, 17);

struct msg_guard_ended {
	uint8_t status;
	uint8_t reported; /* the monitor's ledger holds the report */
};
MSG_SIZE(msg_guard_ended, 2);

#endif
