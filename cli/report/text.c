/* For a terminal or a log: the whole report, and the summary of "exec". */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/report/render.h"

#define SUMMARY_ROWS 10 /* for each decision, and for the notes */
#define NAME_COLUMN  32

static void
put_toned(FILE *out, enum tone tone, const char *text)
{
	static const int colours
	    [] = { [TONE_GOOD] = 32, [TONE_WARNING] = 33, [TONE_BAD] = 31 };
	const char *no_colour = getenv("NO_COLOR");

	if (isatty(fileno(out)) && (no_colour == NULL || no_colour[0] == '\0'))
		fprintf(out, "\033[1;%dm%s\033[0m", colours[tone], text);
	else
		fputs(text, out);
}

static void
put_unless_empty(FILE *out, const char *before, const char *text)
{
	if (text[0] == '\0')
		return;
	fputs(before, out);
	fputs(text, out);
}

static void
put_note(FILE *out, const struct note *note)
{
	put_toned(out, note->tone, note->tone == TONE_BAD ? "error" : "note");
	put_unless_empty(out, ": ", note->text);
	put_unless_empty(out, ": ", note->subject);
	fputc('\n', out);
}

static void
put_rows(FILE *out, const struct row *rows, size_t count)
{
	const char *label = say_decision(rows[0].decision);
	struct phrase p;

	fputc('\n', out);
	put_toned(out, decision_tone(rows[0].decision), label);
	fprintf(out, " (%zu)\n", count);
	for (const struct row *row = rows; row < &rows[count]; row++) {
		fprintf(out, "  - %-*s  %s", NAME_COLUMN, say_destination(row),
		    say_tried(&p, row));
		put_unless_empty(out, "\n      by: ", say_actors(&p, row));
		put_unless_empty(out, "\n      why: ", say_cause(row));
		put_unless_empty(out, "\n      to allow: ", say_lines(&p, row));
		fputc('\n', out);
	}
}

static void
put_lines(FILE *out, const char *title, const struct lines *lines)
{
	if (lines->count > 0)
		fprintf(out, "\n%s\n", title);
	for (size_t i = 0; i < lines->count; i++)
		fprintf(out, "  %s\n", lines->list[i]);
}

void
render_text(FILE *out, const struct report *r)
{
	struct control_state controls[CONTROLS_SHOWN];
	struct suggestion s = report_suggest(r);
	struct notes notes = report_notes(r);
	const struct row *rows = r->rows;
	struct phrase p;

	fputs("Picket: ", out);
	put_toned(out, verdict_tone(r), say_verdict(&p, r));
	fprintf(out, "\n  %-12s%s\n", "Run", say_run(&p, r));
	report_controls(r, controls);
	for (size_t i = 0; i < CONTROLS_SHOWN; i++) {
		fprintf(out, "  %-12s", controls[i].name);
		put_toned(out, controls[i].tone, controls[i].state);
		fputc('\n', out);
	}
	if (notes.count > 0)
		fputc('\n', out);
	for (size_t i = 0; i < notes.count; i++)
		put_note(out, &notes.list[i]);
	for (size_t d = 0; d < DECISIONS; rows += r->ndecided[d++]) {
		if (r->ndecided[d] > 0)
			put_rows(out, rows, r->ndecided[d]);
	}
	if (s.adds)
		put_lines(out, "suggested allowlist", &s.needed);
	if (s.adds && s.caveat != NULL)
		fprintf(out, "  # %s\n", s.caveat);
	put_lines(out, "never used", &s.unused);
	free(notes.list);
}

static void
summarize_rows(FILE *out, const struct row *rows, size_t count)
{
	const char *label = say_decision(rows[0].decision);
	struct phrase p;

	for (size_t i = 0; i < MIN(count, SUMMARY_ROWS); i++) {
		fputs("picket:   ", out);
		put_toned(out, decision_tone(rows[i].decision), label);
		fprintf(out, " %s: %s", say_destination(&rows[i]),
		    say_tried(&p, &rows[i]));
		put_unless_empty(out, "; by ", say_actors(&p, &rows[i]));
		put_unless_empty(out, "; ", say_cause(&rows[i]));
		put_unless_empty(out, "; to allow: ", say_lines(&p, &rows[i]));
		fputc('\n', out);
	}
	if (count > SUMMARY_ROWS)
		fprintf(out, "picket:   %s %zu more; --report FILE has all\n",
		    label, count - SUMMARY_ROWS);
}

void
render_summary(FILE *out, const struct report *r)
{
	struct notes notes = report_notes(r);
	const struct row *rows = r->rows;
	struct phrase p;

	/* A command that left the network alone leaves nothing to say. */
	if (r->nrows == 0 && notes.count == 0)
		return;
	fputs("picket: ", out);
	put_toned(out, verdict_tone(r), say_verdict(&p, r));
	fputc('\n', out);
	for (size_t d = 0; d < DECISIONS; rows += r->ndecided[d++]) {
		if (r->ndecided[d] > 0)
			summarize_rows(out, rows, r->ndecided[d]);
	}
	for (size_t i = 0; i < MIN(notes.count, SUMMARY_ROWS); i++) {
		fputs("picket:   ", out);
		put_note(out, &notes.list[i]);
	}
	if (notes.count > SUMMARY_ROWS)
		fprintf(out, "picket:   %zu more notes\n",
		    notes.count - SUMMARY_ROWS);
	free(notes.list);
}
