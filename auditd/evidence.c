#include <string.h>

#include "auditd/evidence.h"
#include "common/role.h"

struct evidence *evidence;
static void (*change_callback)(void);

void
evidence_open(void (*on_change)(void))
{
	change_callback = on_change;
	evidence = role_state(sizeof(*evidence));
	if (evidence->started == 0) {
		uint64_t wall = wall_ms();

		evidence->started_ms = now_ms();
		evidence->started = wall;
	}
}

void
evidence_changed(void)
{
	change_callback();
}

uint64_t
evidence_now(void)
{
	return evidence->started + (now_ms() - evidence->started_ms);
}

const struct finding *
evidence_add_finding(const struct msg_finding *what)
{
	struct finding *f = evidence->findings;
	/*
	 * Warnings may fill half of the list; the rest is for critical
	 * findings.
	 */
	size_t room = what->critical ? FINDINGS_MAX : FINDINGS_MAX / 2;

	if (what->critical) {
		evidence->critical = true;
		evidence->drifted[what->control] = true;
	}
	for (; f < &evidence->findings[evidence->nfindings]; f++) {
		if (memcmp(&f->what, what, sizeof(*what)) == 0) {
			f->count++;
			return NULL;
		}
	}
	if (evidence->nfindings >= room) {
		evidence->lost_findings++;
		return NULL;
	}
	*f = (struct finding){ *what, 1, evidence_now() };
	evidence->nfindings++;
	return f;
}

void
evidence_add_inventory(const struct msg_inventory *item)
{
	size_t *count = &evidence->ninventory[item->list];

	if (*count == INVENTORY_MAX)
		evidence->lost_list_entries++;
	else
		evidence->inventory[item->list][(*count)++] = *item;
}

void
evidence_add_unresolved(const struct name *name)
{
	for (size_t i = 0; i < evidence->nunresolved; i++) {
		if (name_compare(&evidence->unresolved[i], name) == 0)
			return;
	}
	if (evidence->nunresolved == UNRESOLVED_MAX)
		evidence->lost_list_entries++;
	else
		evidence->unresolved[evidence->nunresolved++] = *name;
}
