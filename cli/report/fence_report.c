/*
 * --format record: the line that OpenAI's Fence logs after FENCE_REPORT_JSON=,
 * for programs that read that line. It has Fence's members and limits, and none
 * of Picket's own members.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/report/render.h"
#include "proto/probe.h"

#define FENCE_REPORT_MAX    (16384 - strlen("FENCE_REPORT_JSON="))
#define ROWS_MAX	    20
#define ACTIVITIES_MAX	    8
#define ACTORS_MAX	    4
#define RECOMMENDATIONS_MAX 10 /* of names, and of addresses */
#define CODES_MAX	    5
/* The limits of a process's name and pid in a label. */
#define NAME_LEN_MAX 128
#define PID_LIMIT    UINT64_C(10000000000)

/* The members that are copied from the report. JSON_TRUE means a boolean. */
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
copy_text(const json_t *object, const char *key)
{
	return json_sprintf("%.64s", member_text(object, key));
}

static json_t *
copy_count(const json_t *object, const char *key)
{
	return json_integer(member_count(object, key));
}

static void
copy_members(json_t *line, const json_t *report)
{
	for (const struct member *m = members; m < &members[nitems(members)];
	     m++) {
		const json_t *from = json_object_get(report, m->object);
		json_t *value;

		if (m->type == JSON_STRING)
			value = copy_text(from, m->key);
		else if (m->type == JSON_INTEGER)
			value = copy_count(from, m->key);
		else
			value = json_boolean(member_flag(from, m->key));
		json_object_set_new(json_object_get(line, m->object), m->key,
		    value);
	}
}

/* Adds to a counter in "omissions". Any omission makes the result a warning. */
static void
omit(json_t *line, const char *key, size_t count)
{
	json_t *omissions = json_object_get(line, "omissions");

	json_object_set_new(omissions, key,
	    json_integer(MIN(member_count(omissions, key) + count, INT64_MAX)));
	if (count > 0 && member_is(line, "result", "healthy"))
		json_object_set_new(line, "result", json_string("warning"));
}

/*
 * Appends the entry, and takes its reference. If the list is full or the entry
 * is NULL, it counts an omission under `key` instead.
 */
static void
add_or_omit(json_t *line, const char *key, json_t *list, size_t most,
    json_t *entry)
{
	if (entry != NULL && json_array_size(list) < most)
		json_array_append(list, entry);
	else
		omit(line, key, 1);
	json_decref(entry);
}

/* Returns NULL unless it is a query, or a connection to a TCP or UDP port. */
static json_t *
convert_activity(const json_t *a)
{
	if (member_is(a, "kind", "dns_query"))
		return json_pack("{ss so so}", "kind", "dns_query",
		    "query_type", copy_text(a, "query_type"), "count",
		    copy_count(a, "count"));
	if (member_count(a, "port") == 0 ||
	    !(member_is(a, "protocol", "tcp") ||
		member_is(a, "protocol", "udp")))
		return NULL;
	return json_pack("{ss so so so}", "kind", "connection_attempt",
	    "protocol", copy_text(a, "protocol"), "port", copy_count(a, "port"),
	    "count", copy_count(a, "count"));
}

/*
 * Builds Fence's label for an actor that is one process. Fence has no kind for
 * containers, and allows no '?' in a name. Returns false if the kind, the name
 * or the pid does not fit Fence's format.
 */
static bool
process_label(struct phrase *label, const json_t *actor)
{
	const char *kind = member_text(actor, "kind");
	const char *name = member_text(actor, "name");
	size_t len = strspn(name, ACTOR_LETTERS "?");
	uint64_t pid = member_count(actor, "pid");

	if (strcmp(kind, "container") == 0)
		kind = "other";
	if (strcmp(kind, "runner") != 0 && strcmp(kind, "root") != 0 &&
	    strcmp(kind, "other") != 0)
		return false;
	if (len == 0 || len > NAME_LEN_MAX || name[len] != '\0' || pid == 0 ||
	    pid >= PID_LIMIT)
		return false;
	phrase_addf(label, "%s: %s (PID %" PRIu64 ")", kind, name, pid);
	for (char *c = label->text; (c = strchr(c, '?')) != NULL; c++)
		*c = '_';
	return true;
}

/* Returns NULL for an actor that Fence's format cannot express. */
static json_t *
convert_actor(const json_t *actor)
{
	struct phrase label = { 0 };

	if (member_is(actor, "kind", "unknown"))
		phrase_add(&label, "Owner not found");
	else if (member_is(actor, "kind", "ambiguous"))
		phrase_add(&label, "Ambiguous owner");
	else if (!process_label(&label, actor))
		return NULL;
	return json_pack("{ss so}", "label", label.text, "count",
	    copy_count(actor, "count"));
}

/*
 * Returns true if the destination has only the characters of a host name or an
 * address.
 */
static bool
is_plain(const char *destination)
{
	size_t len = strspn(destination,
	    "abcdefghijklmnopqrstuvwxyz0123456789-_.:");

	return len > 0 && destination[len] == '\0';
}

static json_t *
convert_row(json_t *line, const struct row *row)
{
	json_t *activities = json_array(), *actors = json_array();
	const char *kind = row->is_address ? "ip" : "hostname";
	bool named = is_plain(row->destination);
	const json_t *item;
	size_t i;

	json_array_foreach(row->activities, i, item)
		add_or_omit(line, "activity_entries", activities,
		    ACTIVITIES_MAX, convert_activity(item));
	json_array_foreach(row->actors, i, item)
		add_or_omit(line, "actor_entries", actors, ACTORS_MAX,
		    convert_actor(item));
	return json_pack("{ss ss? ss so so sI}", "destination_kind",
	    named ? kind : "unretained", "destination",
	    named ? row->destination : NULL, "decision",
	    decision_names[row->json_decision], "activities", activities,
	    "actors", actors, "count", (json_int_t)row->count);
}

/* Refusals come first, and then the rows with the most attempts. */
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

/*
 * The rows of system services, which come last, are left out, because a reader
 * of Fence's format would take them for the job's.
 */
static void
add_rows(json_t *line, const struct report *r)
{
	size_t count = r->nrows - r->nby_decision[DECISION_SERVICE];
	struct row *rows = xcalloc(count, sizeof(*rows));
	size_t shown = MIN(count, ROWS_MAX);

	memcpy(rows, r->rows, count * sizeof(*rows));
	qsort(rows, count, sizeof(*rows), row_order);
	for (size_t i = 0; i < shown; i++)
		json_array_append_new(json_object_get(line, "network"),
		    convert_row(line, &rows[i]));
	omit(line, "network_rows", count - shown);
	free(rows);
}

static void
add_lists(json_t *line, const struct report *r)
{
	json_t *entries = json_object_get(line, "suggested_allowlist");
	json_t *codes = json_array();
	size_t i, kept[2] = { 0 };
	const json_t *item;

	json_array_foreach(json_object_get(r->json, "suggested_allowlist"), i,
	    item) {
		const char *entry = safe_text(item);
		bool is_ip = strncmp(entry, "ip ", 3) == 0;

		if (kept[is_ip]++ < RECOMMENDATIONS_MAX)
			json_array_append_new(entries,
			    json_sprintf("%.300s", entry));
	}
	for (i = 0; i < nitems(kept); i++)
		omit(line,
		    i == 0 ? "hostname_recommendations" : "ip_recommendations",
		    kept[i] - MIN(kept[i], RECOMMENDATIONS_MAX));
	json_array_foreach(json_object_get(r->warnings, "critical_codes"), i,
	    item)
		add_or_omit(line, "critical_codes", codes, CODES_MAX,
		    json_sprintf("%.64s", safe_text(item)));
	json_object_set_new(json_object_get(line, "warnings"), "critical_codes",
	    codes);
}

void
render_fence_report(FILE *out, const struct report *r)
{
	json_t *line = json_pack("{si so so s{} s[] s{} s{} s[]}",
	    "schema_version", 1, "mode", copy_text(r->json, "mode"), "result",
	    copy_text(r->json, "result"), "controls", "network", "warnings",
	    "omissions", "suggested_allowlist");
	json_t *rows = json_object_get(line, "network");
	char *text;

	copy_members(line, r->json);
	add_rows(line, r);
	add_lists(line, r);
	/* Drop rows from the end until the line fits. */
	while (strlen(text = json_text(line)) > FENCE_REPORT_MAX &&
	    json_array_remove(rows, json_array_size(rows) - 1) == 0) {
		omit(line, "network_rows", 1);
		json_object_set(json_object_get(line, "omissions"),
		    "byte_budget_exceeded", json_true());
		free(text);
	}
	fprintf(out, "%s\n", text);
	free(text);
	json_decref(line);
}
