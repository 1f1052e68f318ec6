/*
 * Storage authorisation decides whether a query for an Azure storage account is
 * answered. Anyone can register such a name, so it is allowed only if the
 * runner's Runner.Worker asks, or in some policies a step. One message travels
 * to the probe and back, so the resolver need not trust dnsd for the result:
 *
 *	dnsd <--STORAGE_AUTH--> resolver <--STORAGE_AUTH--> probe
 */
#ifndef PROTO_STORAGE_H
#define PROTO_STORAGE_H

#include "proto/probe.h"

/* How long the probe may search for the query's sender. */
#define STORAGE_AUTH_MS 1000

enum {
	MSG_STORAGE_AUTH = 0x780, /* msg_storage_auth */
	MSG_STORAGE_AUTH_SEEN,	  /* the same, from dnsd to auditd */
};

enum caller_class {
	CALLER_UNKNOWN, /* no single process was found */
	CALLER_OTHER,
	CALLER_WORKER,
	CALLER_STEP,	    /* a descendant of the Worker */
	CALLER_OVER_BUDGET, /* one of those two, but the budget is spent */
	CALLER_CLASSES,
};

struct msg_storage_auth {
	struct msg_find_actor find;
	struct name name;
	uint8_t caller; /* an enum caller_class, set by the probe */
	uint8_t opened; /* set by the resolver if this query allowed the name */
	uint8_t pad[6];
};
MSG_SIZE(msg_storage_auth, 320);

bool storage_auth_valid(const struct msg_storage_auth *);
/* True if the caller may use a storage account that is not always open. */
bool storage_auth_allows(const struct plan *, const struct msg_storage_auth *);

#endif
