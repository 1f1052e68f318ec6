/*
 * A binding says that DNS gave an address for a name which may use a port.
 * fwd writes them into memory that flowd maps read-only. So each is known
 * before its answer leaves, without waking anyone, and outlives both roles.
 */
#ifndef COMMON_BINDING_H
#define COMMON_BINDING_H

#include <sha2.h>
#include <stdatomic.h>

#include "common/address.h"
#include "common/name.h"

#define BINDINGS_MAX   131072
#define BINDING_CHAINS 2048
/* In audit mode, every answer is also noted under this port. */
#define PORT_UNLISTED 0

struct binding_key {
	uint8_t name[SHA256_DIGEST_LENGTH];
	struct address address;
	uint8_t pad;
	uint16_t port;
};

/* It never leaves its chain; once it has expired, it takes another key. */
struct binding {
	_Atomic uint64_t until;
	uint32_t next; /* an index; 0 ends the chain */
	struct binding_key key;
};

struct bindings {
	uint32_t count;
	_Atomic uint32_t chains[BINDING_CHAINS];
	struct binding all[1 + BINDINGS_MAX];
};

/* Maps the memfd, and closes it. */
struct bindings *bindings_map(int fd, bool writable);
/* The caller fills in the address and the port. */
struct binding_key binding_key_for(const struct name *);
/* Never shortens a binding. False if there is no room. */
bool binding_add(struct bindings *, const struct binding_key *, uint64_t now,
    uint64_t until);
bool binding_is_live(const struct bindings *, const struct binding_key *,
    uint64_t now);

#endif
