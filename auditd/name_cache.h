/*
 * The address-to-name cache: the names that DNS answers gave each address for.
 * A packet carries only an address, and the report shows a name. If an address
 * has several names, the one that the job queried last is taken to be the
 * packet's destination.
 */
#ifndef AUDITD_NAME_CACHE_H
#define AUDITD_NAME_CACHE_H

#include "common/address.h"
#include "common/name.h"

#define ADDRESS_HOSTS_MAX 256 /* the most names returned for one address */

struct host {
	/* Higher for a later query; 0 if the job made none. */
	uint64_t query_number;
	uint64_t query_time; /* of the last query, by now_ms() */
	bool allowed;	     /* the policy allowed that query */
	/* No connection since that query was certainly for this name. */
	bool awaits_connection;
	struct name name;
};

/* Notes that the job has asked for the addresses of a name. */
void name_cache_add_query(const struct name *, bool allowed);
/* Notes that a DNS answer gave this address for the name. */
void name_cache_add_address(const struct address *, const struct name *);
/* Returns true if a DNS answer gave this address for the name. */
bool name_cache_has(const struct address *, const struct name *);
/*
 * Stores the names of an address, with the one that was queried last in the
 * first place, and returns their number. The pointers are valid until something
 * is next added to the cache.
 */
size_t name_cache_hosts(const struct address *,
    struct host *[ADDRESS_HOSTS_MAX]);
/* Gives the name that was queried last. Returns false if there is none. */
bool name_cache_find(const struct address *, struct name *);

#endif
