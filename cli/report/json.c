/* --format json, and the escaping that makes JSON safe in a runner's log. */
#include <stdlib.h>
#include <string.h>

#include "cli/report/render.h"
#include "proto/event.h"

/*
 * The runner obeys this prefix anywhere in a line. In JSON it can occur only
 * inside a string, where its last character can be escaped.
 */
#define COMMAND_PREFIX "##["

char *
json_text(const json_t *json)
{
	char *raw = json_dumps(json, JSON_COMPACT | JSON_ENSURE_ASCII), *text;
	size_t size;
	FILE *out;

	if (raw == NULL || (out = open_memstream(&text, &size)) == NULL)
		fatalx("cannot write JSON");
	for (const char *c = raw; *c != '\0'; c++) {
		if (*c == '\177' ||
		    (c - raw >= 2 && strncmp(c - 2, COMMAND_PREFIX, 3) == 0))
			fprintf(out, "\\u%04x", *c);
		else
			fputc_unlocked(*c, out);
	}
	if (fclose(out) == EOF)
		fatal("cannot write JSON");
	free(raw);
	return text;
}

static bool
is_safe_for_log(const char *text)
{
	for (const char *c = text; *c != '\0'; c++) {
		if ((*c < ' ' && *c != '\n') || *c > '~')
			return false;
	}
	return strstr(text, COMMAND_PREFIX) == NULL;
}

void
render_json(FILE *out, const struct report *r)
{
	char *text;

	if (r->source != NULL && is_safe_for_log(r->source)) {
		fputs(r->source, out);
		return;
	}
	text = json_text(r->json);
	if (fprintf(out, "%s\n", text) > REPORT_MAX)
		log_warnx(
		    "this is past the limit of 4 MiB for a report, so picket report cannot read it again; keep its parts");
	free(text);
}
