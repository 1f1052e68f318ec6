/*
 * Several reports as one. Counts add up, lists unite, and of two states the
 * worse one stays, so that no job hides behind another.
 */
#include <stdlib.h>
#include <string.h>

#include "cli/report/model.h"

static void merge_object(json_t *, json_t *);

/* From good to bad. A word that is not here is worse than all of them. */
static const char *const states[] = { "platform", "preset", "user", "block",
	"audit", "healthy", "warning", "verified", "disabled_verified",
	"preserved_verified", "preserved_unsafe", "ready", "ready_degraded",
	"ready_observation_only", NULL };
static const char *const state_keys[] = { "origin", "mode", "result", "network",
	"sudo", "containers", "readiness", "resident_health", NULL };

/* Two entries of a list are the same thing if these members agree. */
static const char *const identity_keys[] = { "destination", "decision", "kind",
	"query_type", "protocol", "port", "label", "step", "entry", "code",
	"detail", "name", "action", "target", NULL };
static const char *const earliest_keys[] = { "started", "first_seen", NULL };
static const char *const greatest_keys[] = { "updated", "last_seen",
	"schema_version", "wildcard_budget", "port", "pid", "line", NULL };

static size_t
position(const char *const *words, const char *word)
{
	size_t i = 0;

	while (words[i] != NULL && strcmp(words[i], word) != 0)
		i++;
	return i;
}

static bool
among(const char *const *words, const char *word)
{
	return words[position(words, word)] != NULL;
}

/* The caller frees it. */
static char *
identity(json_t *entry)
{
	json_t *parts = json_array(), *part;
	char *text;

	for (const char *const *key = identity_keys; *key != NULL; key++) {
		if ((part = json_object_get(entry, *key)) != NULL)
			json_array_append(parts, part);
	}
	if (json_array_size(parts) == 0)
		json_array_append(parts, entry);
	if ((text = json_dumps(parts, JSON_COMPACT)) == NULL)
		fatalx("cannot merge the reports");
	json_decref(parts);
	return text;
}

static void
merge_list(json_t *into, json_t *other)
{
	json_t *known = json_object(), *entry, *twin;
	size_t i;

	json_array_foreach(into, i, entry) {
		char *key = identity(entry);

		json_object_set_nocheck(known, key, entry);
		free(key);
	}
	json_array_foreach(other, i, entry) {
		char *key = identity(entry);

		if ((twin = json_object_get(known, key)) == NULL)
			json_array_append(into, entry);
		else if (json_is_object(twin))
			merge_object(twin, entry);
		free(key);
	}
	json_decref(known);
}

static json_int_t
merged_count(const char *key, json_int_t a, json_int_t b)
{
	json_int_t sum;

	if (among(earliest_keys, key))
		return MIN(a, b);
	if (among(greatest_keys, key))
		return MAX(a, b);
	return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

/* For a member that cannot be combined: does the other report's win? */
static bool
prevails(const char *key, const json_t *theirs, const json_t *ours)
{
	if (json_is_string(theirs))
		return among(state_keys, key) &&
		    position(states, safe_text(theirs)) >
		    position(states, safe_text(ours));
	if (strcmp(key, "protection_available") == 0 ||
	    strcmp(key, "name_check") == 0)
		return json_is_false(theirs);
	/* A rule is unused only if every job says so; null is "not known". */
	return json_is_true(theirs) || json_is_false(ours);
}

static void
merge_object(json_t *into, json_t *other)
{
	const char *key;
	json_t *theirs;

	json_object_foreach(other, key, theirs) {
		json_t *ours = json_object_get(into, key);

		if (json_is_object(ours) && json_is_object(theirs))
			merge_object(ours, theirs);
		else if (json_is_array(ours) && json_is_array(theirs))
			merge_list(ours, theirs);
		else if (json_is_integer(ours) && json_is_integer(theirs))
			json_integer_set(ours,
			    merged_count(key, json_integer_value(ours),
				json_integer_value(theirs)));
		else if (ours == NULL || prevails(key, theirs, ours))
			json_object_set_nocheck(into, key, theirs);
	}
}

static void
name_sources(json_t *report)
{
	if (!json_is_array(json_object_get(report, "merged")))
		json_object_set_new(report, "merged",
		    json_pack("[O]", json_object_get(report, "id")));
}

void
report_merge(json_t *into, json_t *other)
{
	name_sources(into);
	name_sources(other);
	/* Not a union: the jobs of a matrix often share an id. */
	json_array_extend(json_object_get(into, "merged"),
	    json_object_get(other, "merged"));
	json_object_del(other, "merged");
	merge_object(into, other);
}
