#include <bsd/sys/queue.h>
#include <stdlib.h>

#include "auditd/book.h"
#include "common/tree.h"

/* Past either, the name that was heard of longest ago goes. */
#define PAGES_MAX   8192
#define ENTRIES_MAX 65536

/* A name, with its addresses. */
struct page {
	RB_ENTRY(page) node;
	TAILQ_ENTRY(page) age;
	SLIST_HEAD(, entry) entries;
	struct host host;
};

struct entry {
	RB_ENTRY(entry) node;
	SLIST_ENTRY(entry) sibling;
	struct page *page;
	struct address address;
};

static int
page_order(const struct page *a, const struct page *b)
{
	return name_compare(&a->host.name, &b->host.name);
}

/* Without a page, an entry comes before all others of its address. */
static int
entry_order(const struct entry *a, const struct entry *b)
{
	int order = address_compare(&a->address, &b->address);

	if (order != 0 || a->page == b->page)
		return order;
	if (a->page == NULL || b->page == NULL)
		return a->page == NULL ? -1 : 1;
	return page_order(a->page, b->page);
}

static RB_HEAD(pages, page) pages;
RB_GENERATE_STATIC(pages, page, node, page_order)
static RB_HEAD(entries, entry) entries;
RB_GENERATE_STATIC(entries, entry, node, entry_order)

static TAILQ_HEAD(, page) oldest = TAILQ_HEAD_INITIALIZER(oldest);
static size_t npages, nentries;

static void
tear_out(struct page *page)
{
	struct entry *e, *next;

	SLIST_FOREACH_SAFE(e, &page->entries, sibling, next)
	{
		RB_REMOVE(entries, &entries, e);
		free(e);
		nentries--;
	}
	RB_REMOVE(pages, &pages, page);
	TAILQ_REMOVE(&oldest, page, age);
	free(page);
	npages--;
}

static struct page *
turn_to(const struct name *name)
{
	struct page key = { .host.name = *name }, *page;

	if (npages >= PAGES_MAX || nentries >= ENTRIES_MAX)
		tear_out(TAILQ_FIRST(&oldest));
	if ((page = RB_FIND(pages, &pages, &key)) != NULL) {
		TAILQ_REMOVE(&oldest, page, age);
	} else {
		page = xcalloc(1, sizeof(*page));
		page->host.name = *name;
		RB_INSERT(pages, &pages, page);
		npages++;
	}
	TAILQ_INSERT_TAIL(&oldest, page, age);
	return page;
}

void
book_note_query(const struct name *name, bool allowed)
{
	static uint64_t queries;
	struct host *host = &turn_to(name)->host;

	host->asked = ++queries;
	host->asked_at = now_ms();
	host->allowed = allowed;
	host->waiting = true;
}

void
book_note(const struct address *address, const struct name *name)
{
	struct entry *e;

	/* No line with a name could open it. */
	if (!address_is_grantable(address))
		return;
	e = xcalloc(1, sizeof(*e));
	e->page = turn_to(name);
	e->address = *address;
	if (RB_INSERT(entries, &entries, e) != NULL) {
		free(e);
		return;
	}
	SLIST_INSERT_HEAD(&e->page->entries, e, sibling);
	nentries++;
}

bool
book_has(const struct address *address, const struct name *name)
{
	struct page page = { .host.name = *name };
	struct entry key = { .page = &page, .address = *address };

	return RB_FIND(entries, &entries, &key) != NULL;
}

size_t
book_hosts(const struct address *address, struct host *hosts[BOOK_SHARERS_MAX])
{
	struct entry key = { .address = *address }, *e;
	size_t count = 0;

	for (e = RB_NFIND(entries, &entries, &key);
	     e != NULL && address_compare(&e->address, address) == 0;
	     e = RB_NEXT(entries, &entries, e)) {
		struct host *host = &e->page->host, *other = host;

		if (count > 0 && host->asked > hosts[0]->asked) {
			other = hosts[0];
			hosts[0] = host;
		}
		if (count < BOOK_SHARERS_MAX)
			hosts[count++] = other;
	}
	return count;
}

bool
book_find(const struct address *address, struct name *name)
{
	struct host *hosts[BOOK_SHARERS_MAX];

	if (book_hosts(address, hosts) == 0)
		return false;
	*name = hosts[0]->name;
	return true;
}
