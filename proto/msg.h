/*
 * What the monitor and every one of its children say to each other. The other
 * headers here hold one conversation each, with its own range of types.
 */
#ifndef PROTO_MSG_H
#define PROTO_MSG_H

#include <string.h>

#include "common/log.h"
#include "proto/chan.h"

/* A body has fixed-width fields and no padding that is not spelt out. */
#define MSG_SIZE(tag, size)                            \
	_Static_assert(sizeof(struct tag) == (size) && \
		(size) <= CHAN_BODY_MAX,               \
	    #tag " has changed its size")

/* A child starts with these, and with /dev/null as 0, 1 and 2. */
enum {
	FD_PARENT = 3, /* the channel to whoever started it */
	FD_PLAN,       /* for plan_map() */
	FD_JAIL,       /* an empty directory */
	FD_STATE,      /* a memfd that outlives the role's restarts */
	FD_COUNT,
};

enum role {
	ROLE_RESOLVER,
	ROLE_FWD,
	ROLE_DNSD,
	ROLE_AUDITD,
	ROLE_PROBE,
	ROLE_FLOWD,
	ROLE_ASKD,
	ROLE_SUPERVISOR, /* only a peer: picket-launch, as the job's user */
	ROLES,
};

/* Debian and systemd both leave these ids unused. The gid is the same. */
#define ROLE_UID(role) (65520 + (role))

enum {
	/* From the monitor. */
	MSG_PEER = 0x100, /* msg_peer and a socket; again if it restarts */
	MSG_START,	  /* the setup is complete */
	MSG_STOP,	  /* hand in what is left, and exit */
	/* To the monitor. */
	MSG_READY, /* confined, and at work */
	MSG_LOG,   /* msg_log */
};

/* Picket's own exit statuses, where it runs a command. */
enum {
	EXIT_VIOLATION = 123,
	EXIT_TIME_LIMIT = 124,
	EXIT_PICKET = 125,
};

struct msg_peer {
	uint32_t role;
};
MSG_SIZE(msg_peer, 4);

struct msg_log {
	char line[LOG_LINE_MAX];
};
MSG_SIZE(msg_log, 1024);

/* Does this field hold a terminated string? */
#define MSG_TEXT_OK(field) (memchr(field, '\0', sizeof(field)) != NULL)

#endif
