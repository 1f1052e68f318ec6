/* Workflow commands that pin findings and refusals to a job on GitHub. */
#include <stdlib.h>

#include "cli/report/render.h"

/* The runner keeps this many of each level from a step. */
#define EACH_LEVEL_MAX 10

/* A phrase is printable, and far from the limit of 4096 characters. */
static void
annotate(FILE *out, const char *level, const char *title,
    const struct phrase *message)
{
	fprintf(out, "::%s title=Picket %s::", level, title);
	for (const char *c = message->text; *c != '\0'; c++) {
		if (*c == '%')
			fputs("%25", out);
		else
			fputc(*c, out);
	}
	fputc('\n', out);
}

static void
add_sentence(struct phrase *p, const char *start, const char *text)
{
	if (text[0] != '\0')
		phrase_addf(p, ". %s%s", start, text);
}

static void
annotate_rows(FILE *out, const char *level, const struct row *rows,
    size_t count)
{
	size_t shown = count > EACH_LEVEL_MAX ? EACH_LEVEL_MAX - 1 : count;
	struct phrase rest = { 0 };

	for (const struct row *row = rows; row < &rows[shown]; row++) {
		struct phrase message = { 0 }, p;

		phrase_addf(&message, "%s %s: %s", say_decision(row->decision),
		    say_destination(row), say_tried(&p, row));
		add_sentence(&message, "By ", say_actors(&p, row));
		add_sentence(&message, "Cause: ", say_cause(row));
		add_sentence(&message, "To allow: ", say_lines(&p, row));
		annotate(out, level, say_decision(row->decision), &message);
	}
	if (shown == count)
		return;
	phrase_addf(&rest, "%s %zu more; see the job summary",
	    say_decision(rows->decision), count - shown);
	annotate(out, level, say_decision(rows->decision), &rest);
}

void
render_annotations(FILE *out, const struct report *r)
{
	size_t blocked = r->ndecided[DECISION_BLOCKED];
	struct notes notes = report_notes(r);

	/* The critical ones come first. */
	for (size_t i = 0; i < MIN(notes.count, EACH_LEVEL_MAX) &&
	     notes.list[i].tone == TONE_BAD;
	     i++) {
		struct phrase message = { 0 };

		phrase_add(&message, notes.list[i].subject);
		annotate(out, "error", notes.list[i].text, &message);
	}
	annotate_rows(out, "warning", r->rows, blocked);
	annotate_rows(out, "notice", &r->rows[blocked],
	    r->ndecided[DECISION_WOULD_BLOCK]);
	free(notes.list);
}
