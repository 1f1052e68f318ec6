/* The report's "network": a row for each destination and decision. */
#ifndef AUDITD_ROWS_H
#define AUDITD_ROWS_H

#include <jansson.h>

#include "auditd/evidence.h"

struct evbuffer;

struct rows {
	struct evbuffer *text; /* the rows, with commas between */
	size_t room;	       /* for these and the suggestions */
	size_t violations;     /* rows that were, or would be, blocked */
	size_t omitted;
	json_t *suggestions; /* allowlist lines, as the keys of an object */
};

void rows_build(struct rows *);
/* Appends compact JSON. Failure is fatal. */
void dump_json(struct evbuffer *, const json_t *, size_t flags);

#endif
