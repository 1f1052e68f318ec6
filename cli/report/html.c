/*
 * --format html: one page that loads nothing else. It is complete without its
 * script, which only sorts and filters the table.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "cli/report/markup.h"
#include "cli/report/render.h"
#include "cli/report/timeline.h"

/* Declares `name` as a string that contains the file at `path`. */
#define EMBED(name, path)                                          \
	extern const char(name)[];                                 \
	__asm__(".pushsection .rodata\n" #name ": .incbin \"" path \
		"\"\n.byte 0\n.popsection")

EMBED(page_style, "cli/report/page.css");
EMBED(page_script, "cli/report/page.js");

static void
put_header(FILE *out, const struct report *r)
{
	struct control_state controls[CONTROLS_SHOWN];
	size_t ncontrols = report_controls(r, controls);
	struct phrase p;

	html_put(out,
	    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	    "<meta http-equiv=\"Content-Security-Policy\" content=\""
	    "default-src 'none'; style-src 'unsafe-inline'; "
	    "script-src 'unsafe-inline'\">\n"
	    "<meta name=\"viewport\" content=\"width=device-width\">\n"
	    "<title>Picket: ",
	    describe_headline(&p, r));
	fprintf(out, "</title>\n<style>\n%s</style>\n<header class=\"%s\">",
	    page_style, colour_classes[headline_colour(r)]);
	html_put(out, "<p class=\"brand\">Picket report</p><h1>", p.text);
	html_put(out, "</h1><p>", describe_run(&p, r));
	fputs("</p></header>\n<dl id=\"controls\">", out);
	for (size_t i = 0; i < ncontrols; i++) {
		fprintf(out, "<div class=\"%s\"><dt>%s</dt>",
		    colour_classes[controls[i].colour], controls[i].name);
		html_put(out, "<dd>", controls[i].state);
		fputs("</dd></div>", out);
	}
	fputs("</dl>\n", out);
}

static void
put_notes(FILE *out, const struct report *r)
{
	struct notes notes = report_notes(r);

	if (notes.count == 0)
		return;
	fputs("<ul id=\"notes\">\n", out);
	for (const struct note *n = notes.list; n < &notes.list[notes.count];
	     n++) {
		html_put(out, "<li class=\"", colour_classes[n->colour]);
		html_put(out, "\">", n->text);
		html_put(out, n->subject[0] != '\0' ? ": <code>" : "<code>",
		    n->subject);
		html_put(out, n->advice[0] != '\0' ? "</code>; " : "</code>",
		    n->advice);
		fputs("</li>\n", out);
	}
	fputs("</ul>\n", out);
	free(notes.list);
}

static void
put_row(FILE *out, const struct row *row, uint64_t started)
{
	uint64_t since = MAX(row->first_seen, started) - started;
	const json_t *item;
	struct phrase p;
	size_t i;

	html_put(out, "<tr><td class=\"",
	    colour_classes[decision_colour(row->decision)]);
	html_put(out, "\">", describe_decision(row->decision));
	html_put(out, "<td>", describe_destination(row));
	html_put(out, "<td>", describe_activities(&p, row));
	fprintf(out, "<td>%" PRIu64 "<td>%" PRIu64 ".%" PRIu64 " s<td>",
	    row->count, since / 1000, since % 1000 / 100);
	if (row->service[0] != '\0')
		html_put(out, "<p>", row->service);
	json_array_foreach(row->actors, i, item) {
		html_put(out, "<p><b>", member_text(item, "step"));
		html_put(out, "</b> ", describe_process(&p, item));
	}
	fputs("<td>", out);
	json_array_foreach(row->allow, i, item) {
		if (row->decision == DECISION_ALLOWED)
			break;
		html_put(out, "<code>", safe_text(item));
		fputs("</code> ", out);
	}
	if (describe_cause(row)[0] != '\0')
		html_put(out, "<p>", describe_cause(row));
	if (row->decision == DECISION_SERVICE)
		fputs("<p>not the job's, and so not a violation", out);
	fputs("</tr>\n", out);
}

static void
put_table(FILE *out, const struct report *r)
{
	static const char *const columns[] = { "Decision", "Destination",
		"Tried", "Count", "First", "Claimed step and process",
		"To allow" };

	fputs("<h2>Destinations</h2>\n<p id=\"filters\" hidden>"
	      "<input id=\"filter\" type=\"search\" aria-label=\"Filter\" "
	      "placeholder=\"Filter by host, port, step or process\">"
	      "<select id=\"decision\" aria-label=\"Decision\">"
	      "<option value=\"\">every decision</option>",
	    out);
	for (size_t d = 0; d < DECISIONS; d++) {
		if (r->nby_decision[d] > 0)
			fprintf(out, "<option>%s</option>",
			    describe_decision(d));
	}
	fputs("</select><output id=\"shown\"></output></p>\n"
	      "<div class=\"scroll\"><table id=\"rows\"><thead><tr>",
	    out);
	for (size_t i = 0; i < nitems(columns); i++)
		fprintf(out, "<th><button>%s</button></th>", columns[i]);
	fputs("</tr></thead><tbody>\n", out);
	for (size_t i = 0; i < r->nrows; i++)
		put_row(out, &r->rows[i], r->started);
	fputs("</tbody></table></div>\n", out);
}

static void
put_lines(FILE *out, const char *title, const struct lines *lines)
{
	if (lines->count == 0)
		return;
	fprintf(out, "<h2>%s</h2>\n<pre>", title);
	for (size_t i = 0; i < lines->count; i++)
		html_put(out, "\n", lines->list[i]);
	fputs("</pre>\n", out);
}

void
render_html(FILE *out, const struct report *r)
{
	struct suggestion s = report_suggest(r);

	put_header(out, r);
	put_notes(out, r);
	if (r->nrows > 0) {
		html_timeline(out, r);
		put_table(out, r);
	}
	if (s.adds)
		put_lines(out, "Suggested allowlist", &s.needed);
	if (s.adds && s.caveat != NULL)
		fprintf(out, "<p>Mind that %s.</p>\n", s.caveat);
	put_lines(out, "Never used", &s.unused);
	fprintf(out, "<script>\n%s</script>\n</html>\n", page_script);
}
