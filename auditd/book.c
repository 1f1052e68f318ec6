#include <bsd/sys/queue.h>
#include <stdlib.h>
#include <string.h>

#include "auditd/book.h"
#include "common/tree.h"

#define ENTRIES_MAX 16384 /* past it, the oldest goes */

struct entry {
	RB_ENTRY(entry) node;
	TAILQ_ENTRY(entry) age;
	struct address address;
	uint8_t len;
	uint8_t wire[];
};

static int
entry_order(const struct entry *a, const struct entry *b)
{
	return address_compare(&a->address, &b->address);
}

static RB_HEAD(entries, entry) entries;
RB_GENERATE_STATIC(entries, entry, node, entry_order)

static TAILQ_HEAD(, entry) oldest = TAILQ_HEAD_INITIALIZER(oldest);
static size_t nentries;

static struct entry *
find(const struct address *address)
{
	struct entry key = { .address = *address };

	return RB_FIND(entries, &entries, &key);
}

void
book_note(const struct address *address, const struct name *name)
{
	struct entry *e = find(address);

	if (e == NULL && nentries == ENTRIES_MAX)
		e = TAILQ_FIRST(&oldest);
	if (e != NULL) {
		RB_REMOVE(entries, &entries, e);
		TAILQ_REMOVE(&oldest, e, age);
		free(e);
		nentries--;
	}
	e = xcalloc(1, sizeof(*e) + name->len);
	e->address = *address;
	e->len = name->len;
	memcpy(e->wire, name->wire, name->len);
	RB_INSERT(entries, &entries, e);
	TAILQ_INSERT_TAIL(&oldest, e, age);
	nentries++;
}

bool
book_find(const struct address *address, struct name *name)
{
	const struct entry *e = find(address);

	if (e == NULL)
		return false;
	*name = (struct name){ .len = e->len };
	memcpy(name->wire, e->wire, e->len);
	return true;
}
