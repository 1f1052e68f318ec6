/*
 * picket sandbox, as the user, asks picket-sandboxd, as root, for a guard. It
 * gets a channel to the launcher, which reads it only once it is the user too.
 * So all that root sees of a request is a plan and a descriptor.
 */
#ifndef PROTO_SANDBOX_H
#define PROTO_SANDBOX_H

#include "proto/launch.h"

/* The name keeps it out of the /run of a command under picket exec. */
#define SANDBOX_SOCKET "/run/picket-sandbox.sock"
/* Holds a folder for each user, named by the uid. */
#define RECORDS_DIR "/var/lib/picket"

enum {
	/* To picket-sandboxd, in this order. */
	MSG_HELLO = 0x900,
	MSG_RECORD,  /* a regular file, for the flow log */
	MSG_REQUEST, /* a sealed plan */
	/* From it, besides MSG_LOG. */
	MSG_WELCOME,  /* the caller's folder of records is there */
	MSG_MESSAGES, /* a pipe with what the guard and runsc say */
	MSG_LAUNCHER, /* the channel */
	MSG_OUTCOME,  /* msg_ended, and the monitor's ledger */
	/* To the launcher. */
	MSG_PASSED, /* msg_passed, and that descriptor */
	MSG_SWITCH, /* a FIFO; a byte in it ends the sandbox */
	MSG_VIEW,   /* a sealed struct view: start */
};

struct msg_passed {
	uint32_t index; /* an enum passed */
};
MSG_SIZE(msg_passed, 4);

#define SIGHTS_MAX     1024
#define SIGHT_PATH_MAX 4095

enum sight_kind {
	SIGHT_SYSTEM,	/* a part of the throw-away root */
	SIGHT_WRITABLE, /* thrown away too, unless the view persists */
	SIGHT_READ_ONLY,
	SIGHT_EMPTY, /* in place of what is there */
	SIGHT_KINDS,
};

/* A path of the machine's, and how it shows at the same place inside. */
struct sight {
	uint8_t kind;
	char path[SIGHT_PATH_MAX]; /* absolute, without links on the way */
};

struct view {
	uint32_t nsights;
	uint8_t persists;
	uint8_t is_live; /* some files may change while the sandbox runs */
	char root[SIGHT_PATH_MAX - 1];	 /* an image's folder, or empty */
	struct sight sights[SIGHTS_MAX]; /* each after those that hold it */
};

#endif
