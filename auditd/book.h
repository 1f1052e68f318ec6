/*
 * Which names DNS gave each address for. Of several, the one that the job
 * asked for last is taken to be the one that a packet was meant for.
 */
#ifndef AUDITD_BOOK_H
#define AUDITD_BOOK_H

#include "common/address.h"
#include "common/name.h"

#define BOOK_SHARERS_MAX 256 /* names of one address that are looked at */

struct host {
	uint64_t asked; /* higher for a later query; 0 if the job made none */
	uint64_t asked_at; /* by now_ms() */
	bool allowed;	   /* that query was */
	bool waiting;	   /* no connection since was surely for this name */
	struct name name;
};

void book_note_query(const struct name *, bool allowed);
void book_note(const struct address *, const struct name *);
bool book_has(const struct address *, const struct name *);
/* Gives the likeliest first. They last until the next note. */
size_t book_hosts(const struct address *, struct host *[BOOK_SHARERS_MAX]);
/* The name of the likeliest. */
bool book_find(const struct address *, struct name *);

#endif
