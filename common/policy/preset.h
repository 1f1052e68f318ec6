/* Named sets of hosts, written @name in a list. */
#ifndef COMMON_POLICY_PRESET_H
#define COMMON_POLICY_PRESET_H

#include "common/policy/destination.h"

struct preset {
	const char *name;
	const char *about;
	/*
	 * Exact names and other presets, with spaces between them. If both are
	 * NULL, the hosts come from the machine's settings.
	 */
	const char *entries;
	const char *uploads; /* the hosts to which anyone can also send data */
};

/* The table is sorted by name, and ends in a row of zeros. */
extern const struct preset presets[];
extern const unsigned npresets;

/* Finds a preset by its name without the @. Returns NULL if there is none. */
const struct preset *preset_find(const char *name);

/* Copies the next word of `entries` or `uploads`. False at their end. */
bool preset_next(const char **text, char word[ENTRY_MAX]);

#endif
