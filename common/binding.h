/*
 * A binding says that DNS gave an address for a name that may use a port. The
 * bindings are a hash table in a memfd, which fwd writes and flowd maps
 * read-only. So flowd knows a binding before its DNS answer is sent, without
 * being woken, and the table survives a restart of either role.
 */
#ifndef COMMON_BINDING_H
#define COMMON_BINDING_H

#include <sha2.h>
#include <stdatomic.h>

#include "common/address.h"
#include "common/name.h"

#define BINDINGS_MAX   131072
#define BINDING_CHAINS 2048
/* In audit mode, every answer also gets a binding with this port. */
#define PORT_UNLISTED 0

struct binding_key {
	uint8_t name[SHA256_DIGEST_LENGTH];
	struct address address;
	uint8_t pad;
	uint16_t port;
	uint16_t port_span; /* as in a rule */
};

/*
 * An entry never leaves its hash chain. Once it has expired, it is reused for
 * another key of the same chain.
 */
struct binding {
	_Atomic uint64_t until; /* on now_ms()'s clock */
	_Atomic uint32_t next;	/* a lower index, or 0 at the chain's end */
	struct binding_key key;
};

struct bindings {
	_Atomic uint32_t count; /* all[1] to all[count] are in use */
	_Atomic uint32_t chains[BINDING_CHAINS];
	struct binding all[1 + BINDINGS_MAX];
};

/*
 * Maps the memfd, and closes it. A failure to map it is fatal. Returns NULL if
 * `writable` is false and the descriptor would allow writing all the same.
 */
struct bindings *bindings_map(int fd, bool writable);
/* Returns a key with the name's digest. The caller adds address and port. */
struct binding_key binding_key_for(const struct name *);
/*
 * Adds a binding or extends it, but never shortens it. Returns false if the
 * table is full or corrupt.
 */
bool binding_add(struct bindings *, const struct binding_key *, uint64_t now,
    uint64_t until);
/*
 * Looks for a binding whose ports include the key's. Returns false if it is
 * missing, expired, or past a corrupt link.
 */
bool binding_is_live(const struct bindings *, const struct binding_key *,
    uint64_t now);
/* The same for any name. It reads the whole table. */
bool binding_has_address(const struct bindings *, const struct address *,
    uint16_t port, uint64_t now);

#endif
