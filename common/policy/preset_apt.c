/* Expands @apt to the hosts in sources.list(5), in both of its formats. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "common/policy/expansion.h"

#define SOURCES "/etc/apt/sources.list"
#define BLANKS	" \t\r"

static bool
skip_prefix(char **text, const char *prefix)
{
	if (strncasecmp(*text, prefix, strlen(prefix)) != 0)
		return false;
	*text += strlen(prefix);
	return true;
}

/*
 * apt's other methods read local media, or need a transport of their own, so
 * they are skipped.
 */
static void
add_if_web(struct expansion *e, const char *file, char *uri)
{
	char *rest = uri;

	if (skip_prefix(&rest, "http://") || skip_prefix(&rest, "https://"))
		expansion_add_url(e, file, uri, false);
}

/*
 * Reads a mirror list; see apt-transport-mirror(1). Each line is a URI, which
 * metadata may follow.
 */
static void
read_mirrors(struct expansion *e, const char *path)
{
	char *text = expansion_read(e, NULL, path), *rest = text, *line, *words;

	while ((line = strsep(&rest, "\n")) != NULL) {
		if ((line = strtok_r(line, BLANKS, &words)) != NULL)
			add_if_web(e, path, line);
	}
	free(text);
}

static void
add_uri(struct expansion *e, const char *file, char *uri)
{
	if (uri[0] == '"') {
		uri++;
		uri[strcspn(uri, "\"")] = '\0';
	}
	if (skip_prefix(&uri, "mirror+file:")) {
		read_mirrors(e, uri);
	} else {
		skip_prefix(&uri, "mirror+");
		add_if_web(e, file, uri);
	}
}

/* Each line is "deb [OPTIONS] URI SUITE COMPONENT...". */
static void
read_one_line_style(struct expansion *e, const char *file, char *text)
{
	char *line, *words;

	while ((line = strsep(&text, "\n")) != NULL) {
		line[strcspn(line, "#")] = '\0';
		line += strspn(line, BLANKS);
		if (!skip_prefix(&line, "deb-src") &&
		    !skip_prefix(&line, "deb"))
			continue;
		line += strspn(line, BLANKS);
		if (line[0] == '[')
			strsep(&line, "]");
		if (line != NULL && (line = strtok_r(line, BLANKS, &words)))
			add_uri(e, file, line);
	}
}

/* Blanks out comments, and joins each field with its continuation lines. */
static void
unfold(char *text)
{
	for (char *c = text; *c != '\0'; c++) {
		if (*c == '#' && (c == text || c[-1] == '\n')) {
			memset(c, ' ', strcspn(c, "\n"));
			if (c != text)
				c[-1] = ' ';
		} else if (*c == '\n' && (c[1] == ' ' || c[1] == '\t')) {
			*c = ' ';
		}
	}
}

static bool
is_false(char *value)
{
	static const char *const forms[] = { "no", "false", "off", "without",
		"disable", "0" };
	char *words, *word = strtok_r(value, BLANKS, &words);

	for (size_t i = 0; word != NULL && i < nitems(forms); i++) {
		if (strcasecmp(word, forms[i]) == 0)
			return true;
	}
	return false;
}

/* Reads stanzas of "Field: value" lines, which blank lines separate. */
static void
read_deb822_style(struct expansion *e, const char *file, char *text)
{
	char *line, *uris = NULL, *uri;
	bool enabled = true;

	unfold(text);
	while ((line = strsep(&text, "\n")) != NULL) {
		bool blank;

		line += strspn(line, BLANKS);
		blank = line[0] == '\0';
		if (skip_prefix(&line, "URIs:"))
			uris = line;
		else if (skip_prefix(&line, "Enabled:"))
			enabled = !is_false(line);
		if (!blank && text != NULL)
			continue;
		while (enabled && (uri = strsep(&uris, BLANKS)) != NULL)
			add_uri(e, file, uri);
		uris = NULL;
		enabled = true;
	}
}

void
expand_apt(struct expansion *e)
{
	size_t before = e->nhosts;
	glob_t found = { 0 };

	/* A guarded command's apt cannot use a file that we cannot read. */
	e->skips_unreadable = compiler_guards_command(e->compiler);
	glob(SOURCES "{,.d/*.list,.d/*.sources}", GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *file = found.gl_pathv[i];
		char *text = expansion_read(e, NULL, file);

		if (text != NULL && strcmp(strrchr(file, '.'), ".list") == 0)
			read_one_line_style(e, file, text);
		else if (text != NULL)
			read_deb822_style(e, file, text);
		free(text);
	}
	globfree(&found);
	e->skips_unreadable = false;
	if (e->nhosts == before && !e->is_refused)
		expansion_refuse(e,
		    "no http or https source in " SOURCES " or " SOURCES
		    ".d; list the hosts themselves");
}
