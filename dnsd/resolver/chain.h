/*
 * Parses an upstream's reply, and checks that its answer section is one chain
 * of CNAMEs that starts at the asked name. There is no I/O here.
 */
#ifndef DNSD_RESOLVER_CHAIN_H
#define DNSD_RESOLVER_CHAIN_H

#include "proto/dns.h"

/* The header and the question of a DNS packet. */
struct header {
	uint16_t id;
	uint16_t flags;
	uint16_t nquestions;
	uint16_t nanswers;
	uint16_t nauthority;
	uint16_t nadditional;
	struct question question; /* zeroed if the packet has none */
};

/* Returns false unless the packet has no question, or one of class IN. */
bool header_read(struct cursor *, struct header *);
/* Always writes one question, whatever `nquestions` says. */
void header_write(struct builder *, const struct header *);

/* A parsed reply. Its cursors point into the packet. */
struct chain {
	struct question question;
	uint8_t rcode;
	struct cursor packet; /* over all of it, and at the answer section */
	/*
	 * The answer section as it came, without the signatures at its end. Its
	 * compression pointers are valid in any reply to the same question.
	 */
	struct cursor section;
	uint16_t nrecords; /* in `section` */
	/*
	 * An answer is sound if it has one acyclic chain of CNAMEs from the
	 * asked name, records of the asked type only for the chain's last name,
	 * and nothing else. The members below are valid only then.
	 */
	bool sound;
	uint16_t nfound;       /* records of the asked type */
	uint32_t ttl;	       /* the shortest of all, in seconds */
	uint32_t alias_ttl;    /* the shortest of the CNAMEs' */
	uint32_t negative_ttl; /* from the SOA; 0 without one */
};

/*
 * Returns false if the reply is malformed or truncated. Otherwise it also fills
 * in the aliases of `answer` and, for A and AAAA, its family and addresses.
 */
bool chain_read(struct chain *, struct msg_answer *answer, const void *packet,
    size_t);
/*
 * As chain_read(), for a reply to the question of `first` that has the records
 * of `first` and then those of `second`. Of `first`, only `question`, `section`
 * and `nrecords` are read. `joined` is valid until the next call.
 */
bool chain_join(struct chain *joined, struct msg_answer *answer,
    const struct chain *first, const struct chain *second);

#endif
