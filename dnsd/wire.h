/* The job's queries and our replies, as bytes. No I/O. */
#ifndef DNSD_WIRE_H
#define DNSD_WIRE_H

#include "proto/dns.h"

/* A longer query is malformed: ours have one question and an OPT record. */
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
	QUERY_IGNORE = -1, /* deserves no reply */
	RCODE_BADVERS = 16,
};

/* Returns 0, QUERY_IGNORE, or the rcode to turn the query down with. */
int query_read(struct query *, const void *, size_t);

/* An answer section, as it would follow the question. */
struct records {
	uint8_t *bytes;
	uint16_t size;
	uint16_t count;
	/* Built here: each record starts with a pointer, and takes our TTL. */
	bool ours;
};

/* The caller frees `bytes`. */
struct records records_from_answer(const struct question *,
    const struct msg_answer *);

struct reply {
	int rcode;
	uint32_t ttl;
	const struct records *records; /* NULL for only the question */
};

/* What does not fit the builder is left out, and the reply marked truncated. */
void reply_write(struct builder *, const struct query *, const struct reply *);

#endif
