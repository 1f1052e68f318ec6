#include <search.h>
#include <string.h>

#include "auditd/evidence.h"
#include "auditd/flowlog.h"
#include "common/role.h"

struct evidence *evidence;

/* A tsearch(3) tree over the sightings, which begin with their attempts. */
static void *by_attempt;
static size_t nkept[3];

bool
verdict_violates(enum verdict verdict)
{
	return verdict != VERDICT_ALLOWED && verdict != VERDICT_TYPE;
}

int
attempt_compare_row(const struct attempt *a, const struct attempt *b)
{
	int order = (a->verdict == VERDICT_ALLOWED) -
	    (b->verdict == VERDICT_ALLOWED);

	if (order == 0)
		order = name_compare(&a->name, &b->name);
	if (order != 0 || a->name.len != 0)
		return order;
	return address_compare(&a->address, &b->address);
}

int
attempt_compare(const struct attempt *a, const struct attempt *b)
{
	int order = attempt_compare_row(a, b);

	if (order == 0)
		order = a->activity - b->activity;
	if (order == 0)
		order = a->protocol - b->protocol;
	if (order == 0)
		order = a->number - b->number;
	if (order == 0)
		order = a->verdict - b->verdict;
	return order != 0 ? order : address_compare(&a->address, &b->address);
}

static int
tree_order(const void *a, const void *b)
{
	return attempt_compare(a, b);
}

static size_t *
kept_like(const struct attempt *attempt)
{
	if (attempt->verdict == VERDICT_ALLOWED)
		return &nkept[0];
	return &nkept[1 + (attempt->activity == ACTIVITY_CONNECTION)];
}

static void
add_to_index(struct sighting *s)
{
	if (tsearch(s, &by_attempt, tree_order) == NULL)
		fatal("tsearch");
	++*kept_like(&s->attempt);
}

void
evidence_open(void)
{
	evidence = role_state(sizeof(*evidence));
	if (evidence->started == 0) {
		uint64_t wall = wall_ms();

		evidence->started_ms = now_ms();
		evidence->started = wall;
	}
	for (size_t i = 0; i < evidence->nsightings; i++)
		add_to_index(&evidence->sightings[i]);
}

uint64_t
evidence_now(void)
{
	return evidence->started + (now_ms() - evidence->started_ms);
}

struct sighting *
evidence_find(const struct attempt *attempt)
{
	struct sighting **node = tfind(attempt, &by_attempt, tree_order);

	return node != NULL ? *node : NULL;
}

struct sighting *
evidence_count(const struct attempt *attempt, uint64_t count)
{
	struct sighting *s = evidence_find(attempt);
	uint64_t now = evidence_now();

	if (s == NULL) {
		if (*kept_like(attempt) >= SIGHTINGS_EACH)
			return NULL;
		s = &evidence->sightings[evidence->nsightings];
		*s = (struct sighting){ *attempt, 0, now, now };
		evidence->nsightings++;
		add_to_index(s);
		flowlog_sighting(s);
	}
	s->count += count;
	s->last_seen = now;
	return s;
}

void
evidence_add_finding(const struct msg_finding *what)
{
	struct finding *f = evidence->findings;
	/* Warnings leave room for what matters more. */
	size_t room = what->critical ? FINDINGS_MAX : FINDINGS_MAX / 2;

	if (what->critical) {
		evidence->critical = true;
		evidence->drifted[what->control] = true;
	}
	for (; f < &evidence->findings[evidence->nfindings]; f++) {
		if (memcmp(&f->what, what, sizeof(*what)) == 0) {
			f->count++;
			return;
		}
	}
	if (evidence->nfindings >= room) {
		evidence->lost_findings++;
		return;
	}
	*f = (struct finding){ *what, 1, evidence_now() };
	evidence->nfindings++;
	flowlog_finding(f);
}

void
evidence_add_fact(const struct msg_inventory *fact)
{
	size_t *count = &evidence->nfacts[fact->list];

	if (*count == INVENTORY_MAX)
		evidence->lost_facts++;
	else
		evidence->facts[fact->list][(*count)++] = *fact;
}

void
evidence_add_unresolved(const struct name *name)
{
	for (size_t i = 0; i < evidence->nunresolved; i++) {
		if (name_compare(&evidence->unresolved[i], name) == 0)
			return;
	}
	if (evidence->nunresolved == UNRESOLVED_MAX)
		evidence->lost_facts++;
	else
		evidence->unresolved[evidence->nunresolved++] = *name;
}
