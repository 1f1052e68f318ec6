#include <sys/mman.h>

#include <string.h>
#include <unistd.h>

#include "common/log.h"
#include "common/binding.h"

struct bindings *
bindings_map(int fd, bool writable)
{
	void *map = mmap(NULL, sizeof(struct bindings),
	    writable ? PROT_READ | PROT_WRITE : PROT_READ, MAP_SHARED, fd, 0);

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

bool
binding_add(struct bindings *b, const struct binding_key *key, uint64_t now,
    uint64_t until)
{
	_Atomic uint32_t *chain = &b->chains[chain_of(key)];
	struct binding *spare = NULL;

	for (uint32_t i = *chain; i != 0; i = b->all[i].next) {
		struct binding *old = &b->all[i];

		if (memcmp(&old->key, key, sizeof(*key)) == 0) {
			old->until = MAX(old->until, until);
			return true;
		}
		if (old->until <= now)
			spare = old;
	}
	if (spare == NULL) {
		if (b->count == BINDINGS_MAX)
			return false;
		spare = &b->all[++b->count];
		spare->next = *chain;
		*chain = b->count;
	}
	/* The time goes in last, so a reader never trusts half a key. */
	spare->key = *key;
	spare->until = until;
	return true;
}

bool
binding_is_live(const struct bindings *b, const struct binding_key *key,
    uint64_t now)
{
	for (uint32_t i = b->chains[chain_of(key)]; i != 0;
	     i = b->all[i].next) {
		if (b->all[i].until > now &&
		    memcmp(&b->all[i].key, key, sizeof(*key)) == 0)
			return true;
	}
	return false;
}
