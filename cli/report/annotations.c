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
annotate_rows(FILE *out, const char *level, const struct report *r,
    enum decision decision)
{
	const struct row *rows = r->decided[decision];
	size_t count = r->ndecided[decision];
	size_t shown = count > EACH_LEVEL_MAX ? EACH_LEVEL_MAX - 1 : count;
	struct phrase rest = { 0 };

	for (const struct row *row = rows; row < &rows[shown]; row++) {
		struct phrase message = { 0 }, p;

		phrase_addf(&message, "%s %s: %s", say_decision(decision),
		    say_destination(row), say_tried(&p, row));
		add_sentence(&message, "By ", say_actors(&p, row));
		add_sentence(&message, "Cause: ", say_cause(row));
		add_sentence(&message, "To allow: ", say_lines(&p, row));
		annotate(out, level, say_decision(decision), &message);
	}
	if (shown == count)
		return;
	phrase_addf(&rest, "%s %zu more; see the job summary",
	    say_decision(decision), count - shown);
	annotate(out, level, say_decision(decision), &rest);
}

void
render_annotations(FILE *out, const struct report *r)
{
	struct notes notes = report_notes(r);

	for (size_t i = 0; i < MIN(notes.ncritical, EACH_LEVEL_MAX); i++) {
		struct phrase message = { 0 };

		phrase_add(&message, notes.list[i].subject);
		annotate(out, "error", notes.list[i].text, &message);
	}
	annotate_rows(out, "warning", r, DECISION_BLOCKED);
	annotate_rows(out, "notice", r, DECISION_WOULD_BLOCK);
	free(notes.list);
}
