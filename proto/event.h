/* What the other roles tell auditd, and how its report gets out. */
#ifndef PROTO_EVENT_H
#define PROTO_EVENT_H

#include "common/policy/admit.h"
#include "proto/msg.h"

#define REPORT_VERSION 1
#define REPORT_MAX     (4 << 20)

enum {
	/* From the monitor. */
	MSG_FLOW_LOG = 0x400, /* events.jsonl, open for appending */
	MSG_REFRESH_FIFO, /* a FIFO: whoever writes to it wants a new report */
	MSG_REPORT_FD,	  /* an empty file for the next report */
	MSG_CONTROLS,	  /* msg_controls: the guard is ready */
	/* To the monitor. */
	MSG_NOTICE,	    /* msg_log: news for the user, not about auditd */
	MSG_REPORT_WRITTEN, /* the blank holds a whole report */
	/* From dnsd. */
	MSG_QUERIES,	/* msg_queries */
	MSG_RESOLVED,	/* msg_resolved */
	MSG_UNRESOLVED, /* struct name: listed, but without an address */
	/* From fwd. */
	MSG_PACKET_LOG, /* the NFLOG socket */
	MSG_COUNTERS,	/* msg_counters */
	/* From the monitor, which passes on those of its children. */
	MSG_FINDING, /* msg_finding */
	/* From the monitor and fwd. */
	MSG_INVENTORY, /* msg_inventory */
	/* To fwd. */
	MSG_COUNTERS_WANTED,
};

enum control {
	CONTROL_NONE,
	CONTROL_NETWORK,
	CONTROL_SUDO,
	CONTROL_CONTAINERS,
	CONTROLS,
};

/* What became of sudo, and of the container engines. */
enum access_state {
	ACCESS_DISABLED,
	ACCESS_PRESERVED, /* in audit mode */
	ACCESS_PRESERVED_UNSAFE,
	ACCESS_STATES,
};

struct msg_controls {
	uint8_t sudo;
	uint8_t containers;
};
MSG_SIZE(msg_controls, 2);

struct query_count {
	struct question question;
	uint8_t verdict;
	uint8_t pad;
	uint32_t count;
};

struct msg_queries {
	/* Queries since the last message whose names there was no room for. */
	uint32_t unretained[VERDICTS];
	uint32_t count;
	struct query_count queries[24];
};
MSG_SIZE(msg_queries, 6376);

struct resolved {
	struct name name;
	uint8_t family;
	uint8_t count;
	uint8_t addresses[8][16];
};

struct msg_resolved {
	uint16_t count;
	struct resolved names[16];
};
MSG_SIZE(msg_resolved, 6178);

/* Totals since the start. */
struct msg_counters {
	uint64_t refused; /* packets that the job sent */
	uint64_t inbound; /* packets that other machines sent */
	uint64_t failed_grants;
};
MSG_SIZE(msg_counters, 24);

/* A critical finding never clears. A repeat of one only adds to its count. */
struct msg_finding {
	uint8_t critical;
	uint8_t control; /* the one that no longer holds */
	char code[46];	 /* lower case and underscores */
	char detail[208];
};
MSG_SIZE(msg_finding, 256);

bool finding_valid(const struct msg_finding *);
void finding_send(struct chan *, bool critical, enum control, const char *code,
    const char *format, ...) PRINTF_LIKE(5, 6);

/* The report's lists of what the machine had at the start. */
enum inventory_list {
	INVENTORY_CONNECTION,
	INVENTORY_ROOT_LISTENER,
	INVENTORY_ROOT_SOCKET,
	INVENTORY_ROOT_PROCESS,
	INVENTORY_LISTS,
};

#define INVENTORY_MAX 512 /* in each list */

struct msg_inventory {
	uint8_t list;
	char text[191];
};
MSG_SIZE(msg_inventory, 192);

void inventory_send(struct chan *, enum inventory_list, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
