#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/log.h"
#include "lockdown/sudoers.h"

/* Each skip_ function returns the first byte past what it names. */

static const char *
skip_continuation(const char *p)
{
	const char *end;

	if (*p != '\\')
		return p;
	end = &p[1 + strspn(&p[1], " \t\r")];
	return *end == '\n' ? end + 1 : p;
}

static const char *
skip_blanks(const char *p)
{
	const char *before;

	do {
		before = p;
		p = skip_continuation(&p[strspn(p, " \t\r")]);
	} while (p != before);
	return p;
}

/* Skips one byte, or a backslash and the byte that it escapes. */
static const char *
skip_char(const char *p)
{
	return p[0] == '\\' && p[1] != '\0' ? p + 2 : p + 1;
}

/* Skips a quoted string, or else up to a blank or one of `stops`. */
static const char *
skip_word(const char *p, const char *stops)
{
	if (*p == '"') {
		for (p++; strchr("\"\n", *p) == NULL; p = skip_char(p))
			continue;
		return *p == '"' ? p + 1 : p;
	}
	while (*p != '\n' && strchr(stops, *p) == NULL && skip_blanks(p) == p)
		p = skip_char(p);
	return p;
}

/* A '#' before a number, as in "#1001", begins a uid and not a comment. */
static bool
is_comment(const char *p)
{
	return p[0] == '#' && !isdigit((unsigned char)p[p[1] == '-' ? 2 : 1]);
}

/* Skips the rest of a line. A backslash continues it, except in a comment. */
static const char *
skip_line(const char *p)
{
	while (*(p = skip_blanks(p)) != '\0' && *p != '\n' && !is_comment(p))
		p = skip_char(p);
	p += strcspn(p, "\n");
	return *p == '\n' ? p + 1 : p;
}

static bool
is_word(const char *p, const char *end, const char *word)
{
	return strlen(word) == (size_t)(end - p) &&
	    strncmp(p, word, end - p) == 0;
}

/*
 * True if the word is certainly another user. Only a plain lower-case name is:
 * anything else may be an alias, a group or an id that includes ours.
 */
static bool
is_other_user(const char *p, const char *end, const char *user)
{
	size_t len = end - p;

	return islower((unsigned char)*p) &&
	    strspn(p, "abcdefghijklmnopqrstuvwxyz0123456789_.-") >= len &&
	    (strlen(user) != len || strncasecmp(p, user, len) != 0);
}

/* Returns the end of a rule's list of users, or NULL if `user` cannot match. */
static const char *
find_users_end(const char *p, const char *user)
{
	bool may_match = false;

	for (;;) {
		const char *end;

		while (*(p = skip_blanks(p)) == '!')
			p++;
		end = skip_word(p, ",");
		may_match |= !is_other_user(p, end, user);
		if (*(p = skip_blanks(end)) != ',')
			return may_match ? end : NULL;
		p++;
	}
}

static bool
is_rule(const char *p)
{
	static const char *const keywords[] = { "Cmd_Alias", "Cmnd_Alias",
		"Defaults", "Host_Alias", "Runas_Alias", "User_Alias" };
	const char *end = skip_word(p, ":@!>");

	for (size_t i = 0; i < nitems(keywords); i++) {
		if (is_word(p, end, keywords[i]))
			return false;
	}
	return *p != '\0' && *p != '\n' && !is_comment(p);
}

/* Removes quotes and escapes, and expands "%h" to the short host name. */
static void
read_path(const char *p, char path[PATH_MAX])
{
	const char *end = skip_word(p, "");
	char host[HOST_NAME_MAX + 1] = "";
	size_t used = 0;

	gethostname(host, sizeof(host));
	host[strcspn(host, ".")] = '\0';
	for (; p < end && used < PATH_MAX - sizeof(host); p = skip_char(p)) {
		if (p[0] == '%' && p[1] == 'h') {
			used = stpcpy(&path[used], host) - path;
			p++;
		} else if (*p != '"') {
			path[used++] = skip_char(p)[-1];
		}
	}
	path[used] = '\0';
}

/*
 * Handles an include directive, or returns false. sudo-rs accepts "#include"
 * even after leading blanks, so that counts here too.
 */
static bool
handle_include(const char *p, const struct sudoers_edit *edit)
{
	const char *end = skip_word(p, "");
	char path[PATH_MAX];
	bool is_folder;

	if (*p != '@' && *p != '#')
		return false;
	is_folder = is_word(p + 1, end, "includedir");
	if (!is_folder && !is_word(p + 1, end, "include"))
		return false;
	read_path(skip_blanks(end), path);
	if (path[0] != '\0')
		edit->include(path, is_folder, edit->arg);
	return true;
}

char *
sudoers_exclude(const char *text, const struct sudoers_edit *edit)
{
	const char *copied = text, *end;
	char *result;
	size_t size;
	FILE *out = open_memstream(&result, &size);

	if (out == NULL)
		fatal("open_memstream");
	for (const char *line = text; *line != '\0'; line = skip_line(line)) {
		const char *p = skip_blanks(line);

		if (handle_include(p, edit) || !is_rule(p) ||
		    (end = find_users_end(p, edit->user)) == NULL ||
		    end < copied)
			continue;
		fprintf(out, "%.*s,!#%u", (int)(end - copied), copied,
		    edit->uid);
		copied = end;
	}
	if (fputs(copied, out) == EOF || fclose(out) == EOF)
		fatal("cannot copy a sudoers file");
	return result;
}
