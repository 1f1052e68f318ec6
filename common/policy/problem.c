#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <idn2.h>

#include "common/log.h"
#include "common/policy/problem.h"

#define PROBLEMS_SHOWN 500
#define ENTRY_SHOWN    120

static struct {
	struct problems all;
	unsigned count;
	FILE *stream; /* writes to all.text */
	size_t size;
} found;

void
problem(const char *code, const char *format, ...)
{
	char line[LOG_LINE_MAX], escaped[4 * LOG_LINE_MAX];
	va_list ap;

	if (found.count++ == 0) {
		found.all.code = code;
		found.stream = open_memstream(&found.all.text, &found.size);
		if (found.stream == NULL)
			fatal("open_memstream");
	}
	if (found.count > PROBLEMS_SHOWN)
		return;
	va_start(ap, format);
	vsnprintf(line, sizeof(line), format, ap);
	va_end(ap);
	log_escape(escaped, sizeof(escaped), line);
	fprintf(found.stream, "%s%s", found.count > 1 ? "\n" : "", escaped);
}

/*
 * Quotes an entry for a message. The credentials of a URL are left out, because
 * CI logs are often public.
 */
static void
quote_entry(char *out, size_t size, const char *entry)
{
	const char *at = strrchr(entry, '@'), *colon = strchr(entry, ':');
	bool secret = at != NULL && colon != NULL && colon < at;

	if (secret)
		entry = at;
	snprintf(out, size, " \"%s%.*s%s\":", secret ? "..." : "", ENTRY_SHOWN,
	    entry, strlen(entry) > ENTRY_SHOWN ? "..." : "");
}

/*
 * If the entry has an international name, writes ": " and its ASCII form.
 * Otherwise it leaves `out` alone.
 */
static void
suggest_punycode(char *out, size_t size, const char *entry)
{
	const char *host = strstr(entry, "://");
	char name[ENTRY_MAX], *ascii;
	size_t at = 0;

	while (isascii(entry[at]) && entry[at] != '\0')
		at++;
	if (entry[at] == '\0' || strchr(entry, '@') != NULL)
		return;
	host = host == NULL ? entry : host + strlen("://");
	if (strchr(host, ' ') != NULL) /* "hostname NAME tcp PORT" */
		host = strchr(host, ' ') + 1;
	snprintf(name, sizeof(name), "%.*s", (int)strcspn(host, ":/ "), host);
	if (idn2_to_ascii_8z(name, &ascii, IDN2_NONTRANSITIONAL) != IDN2_OK)
		return;
	if (strcasecmp(name, ascii) != 0)
		snprintf(out, size, ": %s", ascii);
	idn2_free(ascii);
}

void
problem_at(const struct location *location, const char *cause)
{
	char line[16] = "", entry[ENTRY_SHOWN + 16] = "", ascii[ENTRY_MAX] = "";

	if (location->line != 0 && strncmp(location->source, "--", 2) != 0)
		snprintf(line, sizeof(line), ":%u", location->line);
	if (location->entry != NULL) {
		quote_entry(entry, sizeof(entry), location->entry);
		suggest_punycode(ascii, sizeof(ascii), location->entry);
	}
	problem(PROBLEM_POLICY, "%.300s%s:%s %s%s", location->source, line,
	    entry, cause, ascii);
}

void
problem_set_field(const char *field, long index)
{
	if (found.count == 0) {
		log_escape(found.all.field, sizeof(found.all.field), field);
		found.all.index = index;
	}
}

bool
problems_found(void)
{
	return found.count > 0;
}

static void
print_lines(const struct problems *problems)
{
	char *rest = problems->text, *line;

	while ((line = strsep(&rest, "\n")) != NULL)
		fprintf(stderr, "picket: %s\n", line);
}

void
problems_exit(problems_printer *print, int status)
{
	if (found.count > PROBLEMS_SHOWN)
		fprintf(found.stream, "\nand %u more problems",
		    found.count - PROBLEMS_SHOWN);
	if (fclose(found.stream) == EOF)
		fatal("open_memstream");
	(print != NULL ? print : print_lines)(&found.all);
	exit(status);
}
