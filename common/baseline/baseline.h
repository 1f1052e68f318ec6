/*
 * Looking at the machine. picket-lockdown takes the baseline with these, and
 * the probe compares with it. All return false with errno if they cannot see it
 * all.
 */
#ifndef COMMON_BASELINE_BASELINE_H
#define COMMON_BASELINE_BASELINE_H

#include "common/address.h"
#include "common/log.h"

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

#define PIN_FILE_MAX (256 * 1024)

/* What is missing has a digest too. */
bool pin_digest(const struct pin *, uint8_t digest[DIGEST_SIZE]);

/* Leaves out the mounts that come and go on a machine left to itself. */
typedef void mount_fn(const struct mount_mark *, uint64_t id, void *arg);
bool survey_mounts(mount_fn *, void *arg);

/* Returns the `diag` socket that the rest need. Failure is fatal. */
int survey_open(void);

typedef void listener_fn(const struct listener *, uint64_t cgroup, void *arg);
bool survey_listeners(int diag, listener_fn *, void *arg);

#define LISTENER_TEXT_MAX (INET6_ADDRSTRLEN + sizeof("tcp://[]:65535"))
const char *listener_to_text(const struct listener *,
    char text[LISTENER_TEXT_MAX]);

#endif
