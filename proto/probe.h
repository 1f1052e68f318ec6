/*
 * Naming the process behind a socket. A refused socket vanishes at once, so
 * whoever refuses it may wait until the probe has looked:
 *
 *	dnsd --QUERY_SEEN--> auditd --WHO--> probe --ACTOR--> auditd
 *--RELEASE--> fwd --PACKET_HELD-->
 */
#ifndef PROTO_PROBE_H
#define PROTO_PROBE_H

#include "common/five_tuple.h"
#include "common/policy/admit.h"
#include "proto/msg.h"

/* A timer may be a tick late, and no wait is to pass 50 ms. */
#define HOLD_MS 45
/* How many refusals may wait, in dnsd and in fwd each. */
#define HOLD_RATE  50
#define HOLD_BURST 128
/* After this long, a refusal of the same destination is a first one again. */
#define HOLD_MEMORY_MS 5000
/* An IPv6 header and the ports. */
#define HOLD_HEADER_MAX 48

enum {
	/* To the probe, and its answer. */
	MSG_FIND_ACTOR = 0x700, /* msg_find_actor */
	MSG_ACTOR,		/* msg_actor */
	/* To the probe: look for drift now. */
	MSG_CHECK_DRIFT,
	/* To auditd, and its answer. */
	MSG_QUERY_SEEN,	 /* msg_query_seen */
	MSG_PACKET_HELD, /* msg_packet_held */
	MSG_RELEASE,	 /* msg_release */
};

enum actor_kind {
	ACTOR_UNKNOWN,
	ACTOR_AMBIGUOUS, /* several processes, or several sockets */
	/* The rest name a process. */
	ACTOR_RUNNER, /* of the job's user */
	ACTOR_ROOT,
	ACTOR_OTHER,
	ACTOR_CONTAINER, /* in another network namespace */
	ACTOR_KINDS,
};

#define ACTOR_NAME_MAX	  32
#define ACTOR_PARENTS_MAX 4
/* All that its texts are made of. In a name, '?' stands for any other byte. */
#define ACTOR_LETTERS                                          \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" \
	"0123456789._+-"

struct actor {
	uint32_t pid;
	uint8_t kind;
	char name[ACTOR_NAME_MAX]; /* of the executable, without its folder */
	char parents[ACTOR_PARENTS_MAX][ACTOR_NAME_MAX]; /* or empty */
	char step[107]; /* GITHUB_ACTION, as the process claims; or empty */
};

struct msg_find_actor {
	uint64_t id;
	uint64_t deadline; /* on now_ms()'s clock; then the answer is unknown */
	struct five_tuple tuple;
};
MSG_SIZE(msg_find_actor, 56);

struct msg_actor {
	uint64_t id;
	struct actor actor;
};
MSG_SIZE(msg_actor, 280);

struct msg_query_seen {
	uint64_t hold; /* for MSG_RELEASE; 0 if nothing waits */
	struct five_tuple tuple;
	struct name name;
	uint8_t verdict;
	uint8_t pad[7];
};
MSG_SIZE(msg_query_seen, 312);

/* fwd does not read the header. */
struct msg_packet_held {
	uint64_t hold;
	uint64_t size;
	uint8_t header[HOLD_HEADER_MAX];
};
MSG_SIZE(msg_packet_held, 64);

struct msg_release {
	uint64_t hold;
};
MSG_SIZE(msg_release, 8);

bool actor_valid(const struct actor *);

#endif
