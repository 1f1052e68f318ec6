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
#define STORAGE_AUTH_MS 1000

enum {
	MSG_STORAGE_AUTH = 0x780, /* msg_storage_auth */
	MSG_STORAGE_AUTH_SEEN,	  /* the same, from dnsd to auditd */
};

enum caller_class {
	CALLER_UNKNOWN, /* no one process was found */
	CALLER_OTHER,
	CALLER_WORKER,
	CALLER_STEP,	    /* its descendant, where artifacts are allowed */
	CALLER_OVER_BUDGET, /* one of those two, but the budget is spent */
	CALLER_CLASSES,
};

struct msg_storage_auth {
	struct msg_find_actor find;
	struct name name;
	uint8_t caller; /* from the probe */
	uint8_t opened; /* from the resolver: this query opened the account */
	uint8_t pad[6];
};
MSG_SIZE(msg_storage_auth, 320);

bool storage_auth_valid(const struct msg_storage_auth *);
bool storage_auth_allows(const struct msg_storage_auth *);

#endif
