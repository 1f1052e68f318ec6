#include <bsd/sys/queue.h>
#include <stdlib.h>
#include <string.h>

#include "common/log.h"
#include "common/tree.h"
#include "dnsd/resolver/received.h"

/* A CNAME record has a target, and an A or AAAA record an address. */
struct record {
	struct name owner;
	struct name target;
	struct address address;
};

struct entry {
	struct record record;
	uint64_t until;
	RB_ENTRY(entry) node;
	TAILQ_ENTRY(entry) age;
};

static int
entry_compare(const struct entry *a, const struct entry *b)
{
	int order = name_compare(&a->record.owner, &b->record.owner);

	if (order == 0)
		order = name_compare(&a->record.target, &b->record.target);
	return order != 0 ?
	    order :
	    address_compare(&a->record.address, &b->record.address);
}

static RB_HEAD(entries, entry) entries;
RB_GENERATE_STATIC(entries, entry, node, entry_compare)

static TAILQ_HEAD(, entry) oldest = TAILQ_HEAD_INITIALIZER(oldest);
static size_t count;

/* The answer's CNAME records come first, and then its addresses. */
static struct record
record_at(const struct name *asked, const struct msg_answer *answer, size_t i)
{
	size_t link = MIN(i, answer->naliases);
	struct record r = { .owner = link == 0 ? *asked :
						 answer->aliases[link - 1] };

	if (i < answer->naliases)
		r.target = answer->aliases[i];
	else
		r.address = address_from_bytes(answer->family,
		    answer->addresses[i - link]);
	return r;
}

static void
forget(struct entry *e)
{
	RB_REMOVE(entries, &entries, e);
	TAILQ_REMOVE(&oldest, e, age);
	free(e);
	count--;
}

void
received_add(const struct name *asked, const struct msg_answer *answer,
    uint64_t now)
{
	for (size_t i = 0; i < answer->naliases + answer->naddresses; i++) {
		struct entry *e = xcalloc(1, sizeof(*e)), *old;

		e->record = record_at(asked, answer, i);
		e->until = now + RESOLVED_TTL_MAX_MS;
		if ((old = RB_FIND(entries, &entries, e)) != NULL)
			forget(old);
		else if (count == RECEIVED_MAX)
			forget(TAILQ_FIRST(&oldest));
		RB_INSERT(entries, &entries, e);
		TAILQ_INSERT_TAIL(&oldest, e, age);
		count++;
	}
}

static bool
is_local(const struct record *r, const struct plan_hosts *hosts)
{
	for (size_t i = 0; i < hosts->count; i++) {
		if (name_compare(&hosts->entries[i].name, &r->owner) == 0 &&
		    address_compare(&hosts->entries[i].address, &r->address) ==
			0)
			return true;
	}
	return r->target.len == 0 && address_is_loopback(&r->address);
}

bool
received_has(const struct name *asked, const struct msg_answer *answer,
    const struct plan_hosts *hosts, uint64_t now)
{
	for (size_t i = 0; i < answer->naliases + answer->naddresses; i++) {
		struct entry key = { .record = record_at(asked, answer, i) };
		const struct entry *e = RB_FIND(entries, &entries, &key);

		if ((e == NULL || e->until <= now) &&
		    !is_local(&key.record, hosts))
			return false;
	}
	return true;
}
