/*
 * What a .fence policy adds to picket exec. askd puts questions to the user,
 * and tells the answers to each role that must know, the asker last:
 *
 *	dnsd --HOST_ASKED--> askd --HOST_SETTLED--> resolver, dnsd
 *	warden --ACT_ASKED--> askd --ACT_SETTLED--> warden
 *	warden --DENIAL--> auditd
 */
#ifndef PROTO_FENCE_H
#define PROTO_FENCE_H

#include "common/name.h"
#include "proto/msg.h"

enum {
	/* From the monitor to askd, each with a descriptor. */
	MSG_TERMINAL = 0x800,
	MSG_FREEZER, /* the command's cgroup.freeze */

	MSG_HOST_ASKED,	  /* struct name */
	MSG_HOST_SETTLED, /* msg_host_settled */
	MSG_ACT_ASKED,	  /* msg_act */
	MSG_ACT_SETTLED,  /* msg_act_settled */
	MSG_DENIAL,	  /* msg_denial */
};

/* Queries that may wait for the user at once. */
#define ASKED_MAX 256

struct msg_host_settled {
	struct name name;
	uint8_t approved;
};
MSG_SIZE(msg_host_settled, 257);

struct msg_act {
	uint32_t line;
	char text[6140]; /* what the job would do, for the question */
};
MSG_SIZE(msg_act, 6144);

struct msg_act_settled {
	uint8_t approved;
};
MSG_SIZE(msg_act_settled, 1);

struct denial {
	uint32_t line; /* zero if no rule matched */
	uint8_t list;
	uint8_t asked;
	char target[506]; /* a longer one ends in "..." */
};

struct msg_denial {
	struct denial denial;
	uint32_t lost; /* others since the last message, for a full channel */
};
MSG_SIZE(msg_denial, 516);

#endif
