#include <sys/mman.h>

#include <string.h>
#include <unistd.h>

#include "common/binding.h"
#include "common/log.h"

struct bindings *
bindings_map(int fd, bool writable)
{
	size_t size = sizeof(struct bindings);
	void *map = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	/* A reader tries to map it writable too, to prove that it cannot. */
	if (!writable && map != MAP_FAILED) {
		munmap(map, size);
		map = NULL;
	} else if (!writable) {
		map = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
	}
	if (map == MAP_FAILED)
		fatal("cannot map the bindings");
	close(fd);
	return map;
}

struct binding_key
binding_key_for(const struct name *name)
{
	struct binding_key key = { 0 };
	SHA2_CTX context;

	SHA256Init(&context);
	SHA256Update(&context, name->wire, name->len);
	SHA256Final(key.name, &context);
	return key;
}

static size_t
chain_of(const struct binding_key *key)
{
	size_t hash = key->name[0] << 8 | key->name[1];

	for (size_t i = 0; i < sizeof(key->address.bytes); i++)
		hash = 31 * hash + key->address.bytes[i];
	return hash % BINDING_CHAINS;
}

/*
 * A new entry has the highest index and goes to the front of its chain, so the
 * indexes along a sound chain only fall. Both walks below check that, which
 * keeps them inside the table and ends them even if a chain has a cycle.
 */
bool
binding_add(struct bindings *b, const struct binding_key *key, uint64_t now,
    uint64_t until)
{
	_Atomic uint32_t *chain = &b->chains[chain_of(key)];
	uint32_t count = b->count, highest = count;
	struct binding *spare = NULL;

	if (count > BINDINGS_MAX)
		return false;
	for (uint32_t i = *chain; i != 0; i = b->all[i].next) {
		struct binding *old;

		if (i > highest)
			return false;
		highest = i - 1;
		old = &b->all[i];
		if (memcmp(&old->key, key, sizeof(*key)) == 0) {
			old->until = MAX(old->until, until);
			return true;
		}
		if (old->until <= now)
			spare = old;
	}
	if (spare == NULL) {
		if (count == BINDINGS_MAX)
			return false;
		b->count = ++count;
		spare = &b->all[count];
		spare->next = *chain;
		*chain = count;
	}
	/* The expiry is written last, so a reader ignores a partial key. */
	spare->key = *key;
	spare->until = until;
	return true;
}

static bool
key_covers(const struct binding_key *bound, const struct binding_key *key)
{
	return memcmp(bound, key, offsetof(struct binding_key, port)) == 0 &&
	    bound->port <= key->port &&
	    key->port - bound->port <= bound->port_span;
}

bool
binding_has_address(const struct bindings *b, const struct address *address,
    uint16_t port, uint64_t now)
{
	for (uint32_t i = MIN(b->count, BINDINGS_MAX); i > 0; i--) {
		const struct binding_key *bound = &b->all[i].key;

		if (b->all[i].until > now && bound->port <= port &&
		    port - bound->port <= bound->port_span &&
		    address_compare(&bound->address, address) == 0)
			return true;
	}
	return false;
}

bool
binding_is_live(const struct bindings *b, const struct binding_key *key,
    uint64_t now)
{
	uint32_t highest = BINDINGS_MAX;

	for (uint32_t i = b->chains[chain_of(key)]; i != 0 && i <= highest;
	     i = b->all[i].next) {
		if (b->all[i].until > now && key_covers(&b->all[i].key, key))
			return true;
		highest = i - 1;
	}
	return false;
}
