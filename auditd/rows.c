#include <arpa/nameser.h>
#include <event2/buffer.h>
#include <stdlib.h>

#include "auditd/advice.h"
#include "auditd/actors.h"
#include "auditd/describe.h"
#include "auditd/rows.h"
#include "common/role.h"

/* A sighting, or the count of another that is folded into it. */
struct line {
	const struct sighting *sighting;
	uint64_t count;
};

static int
dump_piece(const char *text, size_t size, void *buffer)
{
	return evbuffer_add(buffer, text, size);
}

void
dump_json(struct evbuffer *buffer, const json_t *value, size_t flags)
{
	if (json_dump_callback(value, dump_piece, buffer,
		JSON_COMPACT | flags) != 0)
		fatalx("cannot build the report");
}

const struct sighting *
rows_as_typed(const struct sighting *s)
{
	const struct plan_dns *dns = &self.plan->dns;

	if (s->attempt.activity != ACTIVITY_QUERY ||
	    s->attempt.verdict == VERDICT_ALLOWED)
		return s;
	for (size_t i = 0; i < dns->nsearch; i++) {
		struct attempt shorter = s->attempt;
		const struct sighting *typed;

		if (name_head(&s->attempt.name, &dns->search[i],
			&shorter.name) &&
		    (typed = evidence_find(&shorter)) != NULL)
			return typed;
	}
	return s;
}

static int
line_order(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return attempt_compare(&a->sighting->attempt, &b->sighting->attempt);
}

static size_t
sorted_lines(struct line *lines)
{
	size_t count = 0;

	for (size_t i = 0; i < evidence->nsightings; i++)
		lines[i] = (struct line){ rows_as_typed(
					      &evidence->sightings[i]),
			evidence->sightings[i].count };
	qsort(lines, evidence->nsightings, sizeof(*lines), line_order);
	for (size_t i = 0; i < evidence->nsightings; i++) {
		if (count > 0 && lines[count - 1].sighting == lines[i].sighting)
			lines[count - 1].count += lines[i].count;
		else
			lines[count++] = lines[i];
	}
	return count;
}

/* Attempts may differ only in what an activity does not show. */
static void
add_activity(json_t *activities, const struct line *l, const struct line *first)
{
	const struct attempt *a = &l->sighting->attempt;
	const struct attempt *b = l > first ? &l[-1].sighting->attempt : NULL;
	json_t *last;

	if (b == NULL || a->activity != b->activity ||
	    a->protocol != b->protocol || a->number != b->number)
		json_array_append_new(activities, describe_activity(a));
	last = json_array_get(activities, json_array_size(activities) - 1);
	put_count(last, "count",
	    json_integer_value(json_object_get(last, "count")) + l->count);
}

static json_t *
describe_row(const struct line *lines, size_t count)
{
	json_t *row = describe_destination(&lines[0].sighting->attempt);
	json_t *activities = json_array();
	uint64_t total = 0, first = UINT64_MAX, last = 0;

	for (const struct line *l = lines; l < &lines[count]; l++) {
		add_activity(activities, l, lines);
		total += l->count;
		first = MIN(first, l->sighting->first_seen);
		last = MAX(last, l->sighting->last_seen);
	}
	put_count(row, "count", total);
	put_count(row, "first_seen", first);
	put_count(row, "last_seen", last);
	put(row, "activities", activities);
	put(row, "actors", actors_describe(&lines[0].sighting->attempt, total));
	return row;
}

static void
suggest(struct rows *rows, json_t *advice)
{
	const char *line;
	json_t *spelling;

	json_object_foreach(advice, line, spelling) {
		put(rows->suggestions, json_string_value(spelling),
		    json_null());
		rows->room -= MIN(rows->room,
		    json_string_length(spelling) + sizeof("\"\","));
	}
}

/* Takes the row over. */
static bool
add_row(struct rows *rows, json_t *row)
{
	struct evbuffer *text = evbuffer_new();
	bool fits;

	if (evbuffer_get_length(rows->text) > 0)
		evbuffer_add(text, ",\n", 2);
	dump_json(text, row, 0);
	json_decref(row);
	/* Half the room again, since the row's suggestions are shorter. */
	fits = 2 * evbuffer_get_length(text) <= rows->room;
	if (fits) {
		rows->room -= evbuffer_get_length(text);
		evbuffer_add(rows->text, evbuffer_pullup(text, -1),
		    evbuffer_get_length(text));
	} else {
		rows->omitted++;
	}
	evbuffer_free(text);
	return fits;
}

static void
add_destination(struct rows *rows, const struct line *lines, size_t count)
{
	json_t *row = describe_row(lines, count);
	json_t *advice = json_object(), *allow = json_array(), *spelling;
	bool violates = false;
	const char *line;

	for (const struct line *l = lines; l < &lines[count]; l++) {
		const struct attempt *a = &l->sighting->attempt;

		advice_add(advice, a);
		if (!verdict_violates(a->verdict))
			continue;
		if (!violates)
			put_text(row, "reason", reason_text(a->verdict));
		violates = true;
	}
	json_object_foreach(advice, line, spelling)
		json_array_append_new(allow, json_string(line));
	put(row, "allow", allow);
	rows->violations += violates;
	if (add_row(rows, row) && self.plan->mode == MODE_AUDIT)
		suggest(rows, advice);
	json_decref(advice);
}

static void
add_unretained(struct rows *rows, enum verdict verdict, uint64_t count)
{
	if (count == 0)
		return;
	rows->violations += verdict != VERDICT_ALLOWED;
	add_row(rows,
	    json_pack("{ss sn ss sI s[] s[]}", "destination_kind", "unretained",
		"destination", "decision", decision_text(verdict), "count",
		(json_int_t)count, "activities", "actors"));
}

void
rows_build(struct rows *rows)
{
	struct line *lines = xcalloc(evidence->nsightings, sizeof(*lines));
	size_t count = sorted_lines(lines), end;
	uint64_t refused = evidence->unretained_samples;

	for (size_t v = VERDICT_ALLOWED + 1; v < VERDICTS; v++)
		refused += evidence->unretained[v];
	add_unretained(rows, VERDICT_POLICY, refused);
	add_unretained(rows, VERDICT_ALLOWED,
	    evidence->unretained[VERDICT_ALLOWED]);

	for (size_t i = 0; i < count; i = end) {
		const struct attempt *first = &lines[i].sighting->attempt;

		for (end = i + 1; end < count &&
		     attempt_compare_row(first,
			 &lines[end].sighting->attempt) == 0;
		     end++)
			continue;
		add_destination(rows, &lines[i], end - i);
	}
	free(lines);
}
