#include <stdlib.h>
#include <string.h>

#include "cli/report/markup.h"
#include "cli/report/timeline.h"

#define LANES_MAX 64  /* the last lane takes all further steps */
#define SLOTS	  100 /* each is 1% of the width */
#define TICKS	  4

/* The attempts of one lane in one slot of time. */
struct mark {
	const struct row *row; /* the first with the worst decision */
	size_t count;
};

struct lane {
	const char *step;
	size_t first; /* the slots between which the step was active */
	size_t last;
	struct mark marks[SLOTS];
};

struct timeline {
	uint64_t start;
	uint64_t duration;
	size_t nlanes;
	struct lane lanes[LANES_MAX];
};

static size_t
slot_at(const struct timeline *t, uint64_t time)
{
	double fraction = (double)(MAX(time, t->start) - t->start) /
	    (double)t->duration;

	return (size_t)MIN(fraction * SLOTS, SLOTS - 1);
}

static struct lane *
lane_for(struct timeline *t, const char *step)
{
	for (size_t i = 0; i < t->nlanes; i++) {
		if (strcmp(t->lanes[i].step, step) == 0)
			return &t->lanes[i];
	}
	if (t->nlanes < LANES_MAX)
		t->lanes[t->nlanes++] = (struct lane){ .step = step,
			.first = SLOTS };
	else
		t->lanes[LANES_MAX - 1].step = "other steps";
	return &t->lanes[t->nlanes - 1];
}

/* `actor` may be NULL. If it has no times of its own, the row's are used. */
static void
add_mark(struct timeline *t, const struct row *row, const json_t *actor)
{
	struct lane *lane = lane_for(t, member_text(actor, "step"));
	uint64_t first = member_count(actor, "first_seen");
	uint64_t last = member_count(actor, "last_seen");
	size_t slot = slot_at(t, first != 0 ? first : row->first_seen);
	struct mark *mark = &lane->marks[slot];

	if (mark->count++ == 0)
		mark->row = row;
	lane->first = MIN(lane->first, slot);
	lane->last = MAX(MAX(lane->last, slot),
	    slot_at(t, first != 0 ? last : row->last_seen));
}

static int
lane_order(const void *left, const void *right)
{
	const struct lane *a = left, *b = right;

	if ((a->step[0] == '\0') != (b->step[0] == '\0'))
		return a->step[0] == '\0' ? 1 : -1;
	if (a->first != b->first)
		return a->first < b->first ? -1 : 1;
	return strcmp(a->step, b->step);
}

static void
put_lane(FILE *out, const struct lane *lane)
{
	html_put(out, "<div class=\"lane\"><span>",
	    lane->step[0] != '\0' ? lane->step : "no step known");
	fputs("</span><div>", out);
	if (lane->step[0] != '\0')
		fprintf(out, "<i style=\"left:%zu%%;width:%zu%%\"></i>",
		    lane->first, lane->last - lane->first + 1);
	for (size_t i = 0; i < SLOTS; i++) {
		const struct row *row = lane->marks[i].row;

		if (row == NULL)
			continue;
		fprintf(out,
		    "<button class=\"%s\" style=\"left:%zu%%\" title=\"%s",
		    colour_classes[decision_colour(row->decision)], i,
		    describe_decision(row->decision));
		html_put(out, " ", describe_destination(row));
		if (lane->marks[i].count > 1)
			fprintf(out, " and %zu more", lane->marks[i].count - 1);
		html_put(out, "\" value=\"", describe_destination(row));
		fputs("\"></button>", out);
	}
	fputs("</div></div>\n", out);
}

void
html_timeline(FILE *out, const struct report *r)
{
	struct timeline *t = xcalloc(1, sizeof(*t));

	t->start = r->started;
	t->duration = MAX(r->duration, 1);
	for (const struct row *row = r->rows; row < &r->rows[r->nrows]; row++) {
		size_t count = MAX(json_array_size(row->actors), 1);

		for (size_t i = 0; row->first_seen != 0 && i < count; i++)
			add_mark(t, row, json_array_get(row->actors, i));
	}
	qsort(t->lanes, t->nlanes, sizeof(t->lanes[0]), lane_order);

	fputs("<h2>Timeline by step</h2>\n<div id=\"timeline\">\n", out);
	for (size_t i = 0; i < t->nlanes; i++)
		put_lane(out, &t->lanes[i]);
	fputs("<div class=\"axis\"><span>", out);
	for (size_t d = 0; d < DECISIONS; d++) {
		if (r->nby_decision[d] > 0)
			fprintf(out, "<small class=\"%s\">%s</small>",
			    colour_classes[decision_colour(d)],
			    describe_decision(d));
	}
	fputs("</span><div>", out);
	for (int i = 0; i <= TICKS; i++)
		fprintf(out, "<small>%.*f s</small>",
		    t->duration < 20000 ? 2 : 0,
		    (double)t->duration * i / TICKS / 1000);
	fputs("</div></div></div>\n", out);
	free(t);
}
