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
#define TASKS_DIR "/var/lib/picket"

enum {
	/* To picket-sandboxd, in this order. */
	MSG_HELLO = 0x900,
	MSG_TASK_FLOW_LOG, /* a regular file, for the flow log */
	MSG_REQUEST,	   /* a sealed plan */
	/* From it, besides MSG_LOG. */
	MSG_HELLO_REPLY,   /* the caller's folder of records is there */
	MSG_LOG_PIPE,	   /* a pipe with what the guard and runsc say */
	MSG_LAUNCHER,	   /* the channel */
	MSG_SANDBOX_ENDED, /* msg_guard_ended, and the monitor's ledger */
	/* To the launcher. */
	MSG_INIT_FD,	 /* msg_init_fd, and that descriptor */
	MSG_KILL_FIFO,	 /* a FIFO; a byte in it ends the sandbox */
	MSG_MOUNT_TABLE, /* a sealed struct mount_table: start */
};

struct msg_init_fd {
	uint32_t index; /* an enum init_fd */
};
MSG_SIZE(msg_init_fd, 4);

#define MOUNT_TABLE_MAX	     1024
#define MOUNT_ENTRY_PATH_MAX 4095

enum mount_kind {
	MOUNT_SYSTEM,	/* a part of the throw-away root */
	MOUNT_WRITABLE, /* thrown away too, unless the view persists */
	MOUNT_READ_ONLY,
	MOUNT_EMPTY, /* in place of what is there */
	MOUNT_KINDS,
};

/* A path of the machine's, and how it shows at the same place inside. */
struct mount_entry {
	uint8_t kind;
	char
	    path[MOUNT_ENTRY_PATH_MAX]; /* absolute, without links on the way */
};

struct mount_table {
	uint32_t nentries;
	uint8_t persists;
	uint8_t is_live; /* some files may change while the sandbox runs */
	char root[MOUNT_ENTRY_PATH_MAX - 1]; /* an image's folder, or empty */
	struct mount_entry
	    entries[MOUNT_TABLE_MAX]; /* each after those that hold it */
};

#endif
