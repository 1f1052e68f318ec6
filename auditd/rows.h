/* Builds the report's "network": a row for each destination and decision. */
#ifndef AUDITD_ROWS_H
#define AUDITD_ROWS_H

#include <jansson.h>

#include "auditd/evidence.h"

struct evbuffer;

struct rows {
	struct evbuffer *text;	   /* the rows' JSON, separated by commas */
	struct evbuffer *services; /* the same for "system_services" */
	size_t room;		   /* bytes left for rows and suggestions */
	size_t violations;   /* refused rows that a policy could have allowed */
	size_t omitted;	     /* rows that did not fit */
	json_t *suggestions; /* lines to add, as the keys of an object */
};

/* Builds the rows. The caller sets the buffers, `room` and `suggestions`. */
void rows_build(struct rows *);
/*
 * A stub resolver repeats a refused query with each search domain appended.
 * Given the counter of such a repeat, this returns the counter of the original
 * name. Otherwise it returns its argument.
 */
const struct attempt_counter *rows_without_search_domain(
    const struct attempt_counter *);
/* Appends compact JSON. Failure is fatal. */
void dump_json(struct evbuffer *, const json_t *, size_t flags);

#endif
