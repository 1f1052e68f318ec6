/*
 * A question's way through the roles:
 *
 *	dnsd --ASK--> resolver --GRANT--> fwd --GRANTED, NOT_GRANTED--> dnsd
 *	              resolver --RECORDS..., RESULT--> dnsd
 *
 * Addresses take the first way, and all other answers the second.
 */
#ifndef PROTO_DNS_H
#define PROTO_DNS_H

#include "common/policy/admit.h"
#include "proto/msg.h"

#define CHAIN_MAX     8
#define ADDRESSES_MAX 256
#define TTL_MIN_MS    1000
#define TTL_MAX_MS    300000
/* Questions that may be on their way at once. */
#define LOOKUPS_MAX 1024

/* In the header of a DNS packet. */
enum {
	FLAG_QR = 0x8000,
	FLAG_OPCODE = 0x7800,
	FLAG_TC = 0x0200,
	FLAG_RD = 0x0100,
	FLAG_RA = 0x0080,
	FLAG_CD = 0x0010,
	FLAG_RCODE = 0x000f,
};

enum {
	MSG_LISTENER = 0x200, /* monitor to dnsd: msg_listener and a socket */
	MSG_RESOLVE,	      /* msg_resolve */
	MSG_GRANT,	      /* msg_answer */
	MSG_GRANTED,	      /* msg_answer, unchanged */
	MSG_NOT_GRANTED,      /* msg_result */
	MSG_GRANTS_LOST,      /* fwd to dnsd: the table is new, so forget all */
	MSG_RECORDS,	      /* msg_records */
	MSG_RESULT,	      /* msg_result */
};

struct msg_listener {
	uint32_t protocol;
};
MSG_SIZE(msg_listener, 4);

struct msg_resolve {
	uint64_t id;
	struct question question;
	uint8_t pad[6];
};
MSG_SIZE(msg_resolve, 272);

/* Times are points on now_ms()'s clock, so a queue never lengthens them. */
struct msg_answer {
	uint64_t id;
	uint64_t expires;
	uint64_t chain_expires;
	uint16_t naddresses;
	uint8_t naliases;
	uint8_t family;
	uint8_t pad[4];
	struct ruleset rules; /* whose ports to open; none, in audit mode */
	struct name name;     /* that was asked for */
	struct name aliases[CHAIN_MAX];
	uint8_t addresses[ADDRESSES_MAX][16];
};
MSG_SIZE(msg_answer, 6944);

bool answer_valid(const struct msg_answer *);

/* A piece of an answer section, as it would follow the question. */
struct msg_records {
	uint64_t id;
	uint64_t size;
	uint8_t bytes[2048];
};
MSG_SIZE(msg_records, 2064);

struct msg_result {
	uint64_t id;
	uint16_t nrecords;
	uint8_t rcode;
	uint8_t cache_seconds; /* for an answer without records */
	uint8_t pad[4];
};
MSG_SIZE(msg_result, 16);

#endif
