/*
 * The baseline is the state of the machine just after the lockdown: digests of
 * watched paths, the mounts, and root's TCP listeners. picket-lockdown takes it
 * with these functions, and the probe uses them to look for drift. Those that
 * return a bool return false, with errno, if they could not read everything.
 */
#ifndef COMMON_BASELINE_BASELINE_H
#define COMMON_BASELINE_BASELINE_H

#include "common/address.h"
#include "common/log.h"

#define WATCHES_MAX	 512
#define WATCHED_PATH_MAX 254
#define MOUNTS_MAX	 2048
#define LISTENERS_MAX	 256
#define DIGEST_SIZE	 32

/* The kinds of difference from the baseline. Each has a finding's code. */
enum drift {
	DRIFT_SUDO,
	DRIFT_ENGINE,
	DRIFT_LOCKDOWN,
	/* The rest are only warnings if the job keeps sudo or containers. */
	DRIFT_EXECUTABLE,
	DRIFT_CONTAINER,
	DRIFT_MOUNT,
	DRIFT_LISTENER,
	DRIFT_MEMORY,
	DRIFTS,
};

/* What the digest of a watched path covers. */
enum watch_kind {
	WATCH_CONTENTS, /* a file's owner, mode and bytes */
	WATCH_NAMES,	/* the names in a folder */
	WATCH_INODE,	/* the device, inode number and ctime */
	WATCH_TARGET,	/* the same, of a symbolic link's target */
	WATCH_KINDS,
};

struct watched_path {
	uint8_t drift;
	uint8_t kind;
	char path[WATCHED_PATH_MAX];
	uint8_t digest[DIGEST_SIZE];
};

struct baseline_mount {
	uint8_t digest[DIGEST_SIZE]; /* of its id, device, paths and options */
	uint8_t drift;		     /* if it is unmounted or changed */
	uint8_t is_brief;	     /* it should be gone within seconds */
	char path[126];		     /* the mount point, perhaps truncated */
};

/* One of root's listening TCP sockets. */
struct listener {
	struct address address;
	uint8_t pad;
	uint16_t port;
};

struct baseline {
	uint32_t nwatches;
	uint32_t nmounts;
	uint32_t nlisteners;
	struct listener listeners[LISTENERS_MAX];
	struct watched_path watches[WATCHES_MAX];
	struct baseline_mount mounts[MOUNTS_MAX];
};

#define WATCHED_FILE_MAX (256 * 1024)

/* Computes a path's present digest. That of a missing path is all zeroes. */
bool watched_path_digest(const struct watched_path *,
    uint8_t digest[DIGEST_SIZE]);

/* Calls the function for each mount, except those that come and go normally. */
typedef void mount_fn(const struct baseline_mount *, uint64_t id, void *arg);
bool mounts_for_each(mount_fn *, void *arg);

/* Opens a NETLINK_SOCK_DIAG socket. Failure is fatal. */
int sockdiag_open(void);

/* Calls the function for each of root's listeners, with its cgroup's id. */
typedef void listener_fn(const struct listener *, uint64_t cgroup, void *arg);
bool root_listeners_for_each(int diag, listener_fn *, void *arg);

#define LISTENER_TEXT_MAX (INET6_ADDRSTRLEN + sizeof("tcp://[]:65535"))
/* Writes "tcp://ADDRESS:PORT" to `text`, and returns that. */
const char *listener_to_text(const struct listener *,
    char text[LISTENER_TEXT_MAX]);

#endif
