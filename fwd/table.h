/*
 * Our table as it is meant to be: the messages that create it. They are sent
 * in one transaction, and then held against what the kernel reads back.
 */
#ifndef FWD_TABLE_H
#define FWD_TABLE_H

#include "fwd/nft.h"

/* Of a set whose members come and go. */
#define TIMED_SET_MAX 65536

/* A set's key: an address, a protocol, and one port or two. */
struct set {
	struct set *next;
	const char *group;	 /* what layout.c calls it: "allow" */
	char name[SET_NAME_MAX]; /* and the kernel: "allow4_24" */
	uint8_t family;
	uint8_t prefix; /* an address is cut to this before the look-up */
	uint8_t nports;
	uint32_t flags; /* NFT_SET_TIMEOUT, unless the members are these: */
	struct key *members;
	size_t nmembers;
};

extern struct table {
	struct nlbuf chains;
	struct nlbuf sets;
	struct nlbuf rules;
	struct set *first_set;
	char comment[COMMENT_MAX]; /* or empty */
	const char *chain;	   /* that rules are now added to */
	bool owned; /* so the kernel lets nobody else change it */
} table;

/* A chain's rules follow it. They may jump to chains that come later. */
void table_chain(const char *name);
void table_hook(const char *name, const char *type, int hook, int priority);
/* Makes GROUP4 and GROUP6, whose members expire. */
void table_timed_sets(const char *group, unsigned nports, bool from_packets);
/* Adds to a group's set for this family and prefix, made when first needed. */
void table_member(const char *group, int family, unsigned prefix, struct key);
void table_finish(void);

/* Both return an errno. With `replace`, a table of our name goes first. */
int table_install(bool replace);
int table_delete(const char *name);
bool table_exists(void);
/* NULL if the kernel has exactly this table, else the part that differs. */
const char *table_verify(void);
/* The packets that the first rule of a chain has counted. */
uint64_t table_count(const char *chain);

#endif
