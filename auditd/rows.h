/* The report's "network": a row for each destination and decision. */
#ifndef AUDITD_ROWS_H
#define AUDITD_ROWS_H

#include <jansson.h>

#include "auditd/evidence.h"

struct evbuffer;

struct rows {
	struct evbuffer *text; /* the rows, with commas between */
	size_t room;	       /* for these and the suggestions */
	size_t violations; /* refused rows that a policy could have allowed */
	size_t omitted;
	json_t *suggestions; /* lines to add, as the keys of an object */
};

void rows_build(struct rows *);
/* A refused name comes again with each search domain behind it. */
const struct sighting *rows_as_typed(const struct sighting *);
/* Appends compact JSON. Failure is fatal. */
void dump_json(struct evbuffer *, const json_t *, size_t flags);

#endif
