/*
 * The one line that openai/fence logs behind FENCE_REPORT_JSON=, for those who
 * read that. It has Fence's members and limits, and nothing of our own.
 */
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "cli/report/render.h"

#define RECORD_MAX	    (16384 - strlen("FENCE_REPORT_JSON="))
#define ROWS_MAX	    20
#define ACTIVITIES_MAX	    8
#define ACTORS_MAX	    4
#define RECOMMENDATIONS_MAX 10 /* of names, and of addresses */
#define CODES_MAX	    5

#define LABEL_FORM                                                 \
	"^(runner|root|other|container): [A-Za-z0-9._+?-]{1,128} " \
	"\\(PID [1-9][0-9]{0,9}\\)$"

static const struct member {
	const char *object;
	const char *key;
	json_type type;
} members[] = {
	{ "controls", "network", JSON_STRING },
	{ "controls", "sudo", JSON_STRING },
	{ "controls", "containers", JSON_STRING },
	{ "controls", "protection_available", JSON_TRUE },
	{ "controls", "readiness", JSON_STRING },
	{ "controls", "resident_health", JSON_STRING },
	{ "warnings", "critical_findings", JSON_INTEGER },
	{ "warnings", "materialization_rejections", JSON_INTEGER },
	{ "warnings", "wildcard_rejections", JSON_INTEGER },
	{ "warnings", "wildcard_authorizations_truncated", JSON_TRUE },
	{ "warnings", "results_storage_attribution_failures", JSON_INTEGER },
	{ "warnings", "results_storage_rejections", JSON_INTEGER },
	{ "warnings", "results_storage_authorizations_truncated", JSON_TRUE },
	{ "warnings", "github_artifact_uploads_enabled", JSON_TRUE },
	{ "warnings", "github_artifact_authorizations", JSON_INTEGER },
	{ "omissions", "network_rows", JSON_INTEGER },
	{ "omissions", "hostname_recommendations", JSON_INTEGER },
	{ "omissions", "ip_recommendations", JSON_INTEGER },
	{ "omissions", "actor_entries", JSON_INTEGER },
	{ "omissions", "activity_entries", JSON_INTEGER },
	{ "omissions", "critical_codes", JSON_INTEGER },
	{ "omissions", "unparsed_findings", JSON_INTEGER },
	{ "omissions", "dns_evidence_missing", JSON_TRUE },
	{ "omissions", "source_truncated", JSON_TRUE },
	{ "omissions", "byte_budget_exceeded", JSON_TRUE },
};

static json_t *
copy_word(const json_t *object, const char *key)
{
	return json_sprintf("%.64s", member_text(object, key));
}

static json_t *
copy_count(const json_t *object, const char *key)
{
	return json_integer(member_count(object, key));
}

static void
copy_members(json_t *record, const json_t *report)
{
	for (const struct member *m = members; m < &members[nitems(members)];
	     m++) {
		const json_t *from = json_object_get(report, m->object);
		json_t *value;

		if (m->type == JSON_STRING)
			value = copy_word(from, m->key);
		else if (m->type == JSON_INTEGER)
			value = copy_count(from, m->key);
		else
			value = json_boolean(member_flag(from, m->key));
		json_object_set_new(json_object_get(record, m->object), m->key,
		    value);
	}
}

static void
omit(json_t *record, const char *key, size_t count)
{
	json_t *omissions = json_object_get(record, "omissions");

	json_object_set_new(omissions, key,
	    json_integer(MIN(member_count(omissions, key) + count, INT64_MAX)));
	if (count > 0 && member_is(record, "result", "healthy"))
		json_object_set_new(record, "result", json_string("warning"));
}

/* Takes the entry over. NULL stands for one that Fence's shape cannot hold. */
static void
add_or_omit(json_t *record, const char *key, json_t *list, size_t most,
    json_t *entry)
{
	if (entry != NULL && json_array_size(list) < most)
		json_array_append(list, entry);
	else
		omit(record, key, 1);
	json_decref(entry);
}

static json_t *
record_activity(const json_t *a)
{
	if (member_is(a, "kind", "dns_query"))
		return json_pack("{ss so so}", "kind", "dns_query",
		    "query_type", copy_word(a, "query_type"), "count",
		    copy_count(a, "count"));
	if (member_count(a, "port") == 0 ||
	    !(member_is(a, "protocol", "tcp") ||
		member_is(a, "protocol", "udp")))
		return NULL;
	return json_pack("{ss so so so}", "kind", "connection_attempt",
	    "protocol", copy_word(a, "protocol"), "port", copy_count(a, "port"),
	    "count", copy_count(a, "count"));
}

/* Fence has other words for what is not known, and none for containers. */
static json_t *
record_actor(const json_t *actor, const regex_t *form)
{
	const char *ours = member_text(actor, "label");
	struct phrase label = { 0 };

	if (strcmp(ours, "unknown") == 0)
		phrase_add(&label, "Owner not found");
	else if (strcmp(ours, "ambiguous") == 0)
		phrase_add(&label, "Ambiguous owner");
	else if (regexec(form, ours, 0, NULL, 0) != 0)
		return NULL;
	else if (strncmp(ours, "container", strlen("container")) == 0)
		phrase_addf(&label, "other%s", strchr(ours, ':'));
	else
		phrase_add(&label, ours);
	for (char *c = label.text; (c = strchr(c, '?')) != NULL; c++)
		*c = '_';
	return json_pack("{ss so}", "label", label.text, "count",
	    copy_count(actor, "count"));
}

static bool
is_plain(const char *destination)
{
	size_t len = strspn(destination,
	    "abcdefghijklmnopqrstuvwxyz0123456789-_.:");

	return len > 0 && destination[len] == '\0';
}

static json_t *
record_row(json_t *record, const struct row *row, const regex_t *label_form)
{
	json_t *activities = json_array(), *actors = json_array();
	const char *kind = row->is_address ? "ip" : "hostname";
	bool named = is_plain(row->destination);
	const json_t *item;
	size_t i;

	json_array_foreach(row->activities, i, item)
		add_or_omit(record, "activity_entries", activities,
		    ACTIVITIES_MAX, record_activity(item));
	json_array_foreach(row->actors, i, item)
		add_or_omit(record, "actor_entries", actors, ACTORS_MAX,
		    record_actor(item, label_form));
	return json_pack("{ss ss? ss so so sI}", "destination_kind",
	    named ? kind : "unretained", "destination",
	    named ? row->destination : NULL, "decision",
	    decision_names[row->recorded], "activities", activities, "actors",
	    actors, "count", (json_int_t)row->count);
}

static int
row_order(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	if (a->decision != b->decision)
		return a->decision < b->decision ? -1 : 1;
	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return strcmp(a->destination, b->destination);
}

static void
add_rows(json_t *record, const struct report *r)
{
	struct row *rows = xcalloc(r->nrows, sizeof(*rows));
	size_t shown = MIN(r->nrows, ROWS_MAX);
	regex_t label_form;

	if (regcomp(&label_form, LABEL_FORM, REG_EXTENDED | REG_NOSUB) != 0)
		fatalx("regcomp");
	memcpy(rows, r->rows, r->nrows * sizeof(*rows));
	qsort(rows, r->nrows, sizeof(*rows), row_order);
	for (size_t i = 0; i < shown; i++)
		json_array_append_new(json_object_get(record, "network"),
		    record_row(record, &rows[i], &label_form));
	omit(record, "network_rows", r->nrows - shown);
	regfree(&label_form);
	free(rows);
}

static void
add_lists(json_t *record, const struct report *r)
{
	json_t *lines = json_object_get(record, "suggested_allowlist");
	json_t *codes = json_array();
	size_t i, kept[2] = { 0 };
	const json_t *item;

	json_array_foreach(json_object_get(r->json, "suggested_allowlist"), i,
	    item) {
		const char *line = safe_text(item);
		bool is_ip = strncmp(line, "ip ", 3) == 0;

		if (kept[is_ip]++ < RECOMMENDATIONS_MAX)
			json_array_append_new(lines,
			    json_sprintf("%.300s", line));
	}
	for (i = 0; i < nitems(kept); i++)
		omit(record,
		    i == 0 ? "hostname_recommendations" : "ip_recommendations",
		    kept[i] - MIN(kept[i], RECOMMENDATIONS_MAX));
	json_array_foreach(json_object_get(r->warnings, "critical_codes"), i,
	    item)
		add_or_omit(record, "critical_codes", codes, CODES_MAX,
		    json_sprintf("%.64s", safe_text(item)));
	json_object_set_new(json_object_get(record, "warnings"),
	    "critical_codes", codes);
}

void
render_record(FILE *out, const struct report *r)
{
	json_t *record = json_pack("{si so so s{} s[] s{} s{} s[]}",
	    "schema_version", 1, "mode", copy_word(r->json, "mode"), "result",
	    copy_word(r->json, "result"), "controls", "network", "warnings",
	    "omissions", "suggested_allowlist");
	json_t *rows = json_object_get(record, "network");
	char *text;

	copy_members(record, r->json);
	add_rows(record, r);
	add_lists(record, r);
	while (strlen(text = json_text(record)) > RECORD_MAX &&
	    json_array_remove(rows, json_array_size(rows) - 1) == 0) {
		omit(record, "network_rows", 1);
		json_object_set(json_object_get(record, "omissions"),
		    "byte_budget_exceeded", json_true());
		free(text);
	}
	fprintf(out, "%s\n", text);
	free(text);
	json_decref(record);
}
