#include <bsd/sys/queue.h>
#include <stdlib.h>

#include "auditd/name_cache.h"
#include "common/tree.h"

/* At either limit, the least recently used name is evicted. */
#define ENTRIES_MAX  8192
#define MAPPINGS_MAX 65536

/* A name, with its addresses. */
struct entry {
	RB_ENTRY(entry) node;
	TAILQ_ENTRY(entry) lru_link;
	SLIST_HEAD(, mapping) mappings;
	struct host host;
};

/* One address of one name. */
struct mapping {
	RB_ENTRY(mapping) node;
	SLIST_ENTRY(mapping) sibling;
	struct entry *entry;
	struct address address;
};

static int
entry_order(const struct entry *a, const struct entry *b)
{
	return name_compare(&a->host.name, &b->host.name);
}

/*
 * Sorts by address, and then by name. A search key without an entry sorts
 * before every mapping of its address, so RB_NFIND finds the first of them.
 */
static int
mapping_order(const struct mapping *a, const struct mapping *b)
{
	int order = address_compare(&a->address, &b->address);

	if (order != 0 || a->entry == b->entry)
		return order;
	if (a->entry == NULL || b->entry == NULL)
		return a->entry == NULL ? -1 : 1;
	return entry_order(a->entry, b->entry);
}

static RB_HEAD(entries, entry) entries;
RB_GENERATE_STATIC(entries, entry, node, entry_order)
static RB_HEAD(mappings, mapping) mappings;
RB_GENERATE_STATIC(mappings, mapping, node, mapping_order)

static TAILQ_HEAD(, entry) lru = TAILQ_HEAD_INITIALIZER(lru);
static size_t nentries, nmappings;

static void
evict(struct entry *entry)
{
	struct mapping *m, *next;

	SLIST_FOREACH_SAFE(m, &entry->mappings, sibling, next)
	{
		RB_REMOVE(mappings, &mappings, m);
		free(m);
		nmappings--;
	}
	RB_REMOVE(entries, &entries, entry);
	TAILQ_REMOVE(&lru, entry, lru_link);
	free(entry);
	nentries--;
}

/* Finds or creates the name's entry, and makes it the most recently used. */
static struct entry *
touch(const struct name *name)
{
	struct entry key = { .host.name = *name }, *entry;

	if (nentries >= ENTRIES_MAX || nmappings >= MAPPINGS_MAX)
		evict(TAILQ_FIRST(&lru));
	if ((entry = RB_FIND(entries, &entries, &key)) != NULL) {
		TAILQ_REMOVE(&lru, entry, lru_link);
	} else {
		entry = xcalloc(1, sizeof(*entry));
		entry->host.name = *name;
		RB_INSERT(entries, &entries, entry);
		nentries++;
	}
	TAILQ_INSERT_TAIL(&lru, entry, lru_link);
	return entry;
}

void
name_cache_add_query(const struct name *name, bool allowed)
{
	static uint64_t queries;
	struct host *host = &touch(name)->host;

	host->query_number = ++queries;
	host->query_time = now_ms();
	host->allowed = allowed;
	host->awaits_connection = true;
}

void
name_cache_add_address(const struct address *address, const struct name *name)
{
	struct mapping *m;

	/*
	 * A rule for a name never opens such an address, so the report must
	 * show the address itself.
	 */
	if (!address_is_grantable(address))
		return;
	m = xcalloc(1, sizeof(*m));
	m->entry = touch(name);
	m->address = *address;
	if (RB_INSERT(mappings, &mappings, m) != NULL) {
		free(m);
		return;
	}
	SLIST_INSERT_HEAD(&m->entry->mappings, m, sibling);
	nmappings++;
}

bool
name_cache_has(const struct address *address, const struct name *name)
{
	struct entry entry = { .host.name = *name };
	struct mapping key = { .entry = &entry, .address = *address };

	return RB_FIND(mappings, &mappings, &key) != NULL;
}

size_t
name_cache_hosts(const struct address *address,
    struct host *hosts[ADDRESS_HOSTS_MAX])
{
	struct mapping key = { .address = *address }, *m;
	size_t count = 0;

	for (m = RB_NFIND(mappings, &mappings, &key);
	     m != NULL && address_compare(&m->address, address) == 0;
	     m = RB_NEXT(mappings, &mappings, m)) {
		struct host *host = &m->entry->host, *other = host;

		if (count > 0 && host->query_number > hosts[0]->query_number) {
			other = hosts[0];
			hosts[0] = host;
		}
		if (count < ADDRESS_HOSTS_MAX)
			hosts[count++] = other;
	}
	return count;
}

bool
name_cache_find(const struct address *address, struct name *name)
{
	struct host *hosts[ADDRESS_HOSTS_MAX];

	if (name_cache_hosts(address, hosts) == 0)
		return false;
	*name = hosts[0]->name;
	return true;
}
