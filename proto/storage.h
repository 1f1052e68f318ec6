/*
 * May this query for a storage account be answered? One message goes there
 * and back, so the resolver has the answer from the probe, not from dnsd:
 *
 *	dnsd <--VOUCH--> resolver <--VOUCH--> probe
 */
#ifndef PROTO_STORAGE_H
#define PROTO_STORAGE_H

#include "proto/probe.h"

/* How long the probe may search. */
#define VOUCH_MS 1000

enum {
	MSG_VOUCH = 0x780, /* msg_vouch */
	MSG_VOUCHED,	   /* the same, from dnsd to auditd */
};

enum standing {
	STANDING_UNKNOWN, /* no one process was found */
	STANDING_STRANGER,
	STANDING_WORKER,
	STANDING_STEP,	   /* its descendant, where artifacts are allowed */
	STANDING_TOO_LATE, /* one of those two, but the budget is spent */
	STANDINGS,
};

struct msg_vouch {
	struct msg_who who;
	struct name name;
	uint8_t standing; /* from the probe */
	uint8_t opened;	  /* from the resolver: this query opened the account */
	uint8_t pad[6];
};
MSG_SIZE(msg_vouch, 320);

bool vouch_valid(const struct msg_vouch *);
bool vouch_admits(const struct msg_vouch *);

#endif
