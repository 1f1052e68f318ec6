/* From the monitor to picket-launch, which becomes the command at MSG_START. */
#ifndef PROTO_LAUNCH_H
#define PROTO_LAUNCH_H

#include "common/address.h"
#include "proto/msg.h"

enum {
	MSG_FRONT = 0x380, /* msg_front */
};

/* The address for the job's resolv.conf. */
struct msg_front {
	struct address address;
};
MSG_SIZE(msg_front, 17);

#endif
