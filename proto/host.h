/*
 * The monitor's talk with picket-host, which locks the machine down, and the
 * baseline that picket-host leaves for the probe.
 *
 * picket-host answers each request or exits. If it exits before
 * MSG_HOST_COMMIT, as it does when the channel closes, it undoes all that it
 * did.
 */
#ifndef PROTO_HOST_H
#define PROTO_HOST_H

#include "proto/event.h"

enum {
	/* From the monitor, in this order. */
	MSG_HOST_CHECK = 0x500, /* changes nothing */
	MSG_HOST_LOCK,		/* struct address: for resolv.conf */
	MSG_HOST_COMMIT,
	/* To the monitor, which also gets MSG_FACT and MSG_LOG. */
	MSG_HOST_CHECKED,
	MSG_HOST_LOCKED, /* msg_controls, and the baseline's memfd */
	/* From the monitor to the probe. */
	MSG_BASELINE, /* that memfd */
};

#define PINS_MAX      512
#define PIN_PATH_MAX  254
#define MOUNTS_MAX    2048
#define LISTENERS_MAX 256
#define DIGEST_SIZE   32

/* What it means when something is no longer as it was. */
enum drift {
	DRIFT_SUDO,
	DRIFT_ENGINE,
	DRIFT_LOCKDOWN,
	/* These are only warnings where the job keeps a way to root. */
	DRIFT_EXECUTABLE,
	DRIFT_CONTAINER,
	DRIFT_MOUNT,
	DRIFT_LISTENER,
	DRIFTS,
};

/* What a pin's digest covers. */
enum pin_kind {
	PIN_CONTENTS, /* a file's owner, mode and bytes */
	PIN_NAMES,    /* the names in a folder */
	PIN_INODE,    /* the identity of what has that name */
	PIN_TARGET,   /* the same, through symbolic links */
	PIN_KINDS,
};

struct pin {
	uint8_t drift;
	uint8_t kind;
	char path[PIN_PATH_MAX];
	uint8_t digest[DIGEST_SIZE];
};

struct mount_mark {
	uint8_t digest[DIGEST_SIZE]; /* of its id, source, place and options */
	uint8_t drift;		     /* if it goes or changes */
	char path[127];		     /* perhaps cut short */
};

/* One of root's listening TCP sockets. */
struct listener {
	struct address address;
	uint8_t pad;
	uint16_t port;
};

struct baseline {
	uint32_t npins;
	uint32_t nmounts;
	uint32_t nlisteners;
	struct listener listeners[LISTENERS_MAX];
	struct pin pins[PINS_MAX];
	struct mount_mark mounts[MOUNTS_MAX];
};

#endif
