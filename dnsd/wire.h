/* Parses the job's queries and writes our replies. There is no I/O here. */
#ifndef DNSD_WIRE_H
#define DNSD_WIRE_H

#include "proto/dns.h"

/* A valid query has only a question and an OPT record, so it is shorter. */
#define QUERY_MAX     1232
#define UDP_REPLY_MAX 4096
#define TCP_REPLY_MAX 65535

struct query {
	struct question question;
	uint16_t id;
	uint16_t flags;
	uint16_t udp_size;
	bool edns;
	/* The question as it came, to be echoed in its own letter case. */
	uint16_t nechoed;
	uint8_t echoed[259];
};

enum {
	QUERY_IGNORE = -1, /* it gets no reply */
	RCODE_BADVERS = 16,
};

/* Returns 0, QUERY_IGNORE, or the rcode with which to reject the query. */
int query_read(struct query *, const void *, size_t);

/* An answer section, as it would follow the question. */
struct records {
	uint8_t *bytes;
	uint16_t size;
	uint16_t count;
	/*
	 * True if records_from_answer() built them: each owner is a compression
	 * pointer, and reply_write() fills in the TTLs.
	 */
	bool ours;
};

/* Builds the answer's CNAME and address records. The caller frees `bytes`. */
struct records records_from_answer(const struct question *,
    const struct msg_answer *);

struct reply {
	int rcode;
	uint32_t ttl;
	const struct records *records; /* NULL for only the question */
};

/* Records that do not fit the builder are left out, and the TC bit is set. */
void reply_write(struct builder *, const struct query *, const struct reply *);

#endif
