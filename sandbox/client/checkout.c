/*
 * The credentials that actions/checkout leaves in a repository's settings: a
 * header, an included file, an SSH key or a password in a URL, depending on its
 * version and inputs.
 */
#include <sys/stat.h>

#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sandbox/client/sandbox.h"

static const struct {
	const char *pattern; /* for a line without its leading blanks */
	const char *what;
} signs[] = {
	{ "extraheader*=*authorization*", "a token" },
	{ "path*=*git-credentials-*", "the path of a token" },
	{ "sshcommand*=* -i*", "the path of an SSH key" },
};

/* A FIFO by such a name must not hang us. The caller frees the text. */
static char *
read_text(const char *path)
{
	struct input in;

	input_from_fd(&in, open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY),
	    POLICY_TEXT_MAX);
	return in.text;
}

/* Not by a pattern: for +(...), fnmatch(3) recurses once for each letter. */
static const char *
sign_in_url(char *line)
{
	for (char *at = line; (at = strcasestr(at, "http")) != NULL;) {
		size_t len;

		at += strlen("http");
		at += *at == 's' || *at == 'S';
		if (strncmp(at, "://", 3) != 0)
			continue;
		at += 3;
		len = strcspn(at, "/@ ");
		if (at[len] != '@')
			continue;
		at[len] = '\0';
		if (fnmatch("?*:?*", at, 0) == 0)
			return "a password in a URL";
		if (fnmatch("gh?_?*", at, FNM_CASEFOLD) == 0 ||
		    fnmatch("github_pat_?*", at, FNM_CASEFOLD) == 0)
			return "a token in a URL";
		at += len + 1;
	}
	return NULL;
}

static const char *
sign_in(char *line)
{
	for (size_t i = 0; i < nitems(signs); i++) {
		if (fnmatch(signs[i].pattern, line, FNM_CASEFOLD) == 0)
			return signs[i].what;
	}
	return sign_in_url(line);
}

static void
check_settings(const char *path)
{
	char *text = read_text(path), *rest = text, *line;
	const char *found = NULL;

	while (found == NULL && (line = strsep(&rest, "\r\n")) != NULL) {
		line += strspn(line, " \t");
		if (line[0] != '#' && line[0] != ';')
			found = sign_in(line);
	}
	if (found != NULL)
		problem(PROBLEM_POLICY,
		    "%s holds %s; set persist-credentials: false on "
		    "actions/checkout, or allow-checkout-credentials",
		    path, found);
	free(text);
}

/* Git's own large folders. A submodule may have the same name. */
static bool
is_bulk(const FTSENT *e)
{
	char head[PATH_MAX + sizeof("/../HEAD")];

	snprintf(head, sizeof(head), "%s/../HEAD", e->fts_path);
	return (strcmp(e->fts_name, "objects") == 0 ||
		   strcmp(e->fts_name, "refs") == 0) &&
	    access(head, F_OK) == 0;
}

static FTS *
walk(const char *top)
{
	FTS *fts = fts_open((char *[]){ (char *)top, NULL },
	    FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);

	if (fts == NULL)
		fatal("cannot read %s", top);
	return fts;
}

/* Submodules' and worktrees' settings lie below the repository's own. */
static void
check_git_folder(const char *folder)
{
	FTS *fts = walk(folder);

	for (FTSENT *e; (e = fts_read(fts)) != NULL;) {
		if (e->fts_info == FTS_D && e->fts_level > 0 && is_bulk(e))
			fts_set(fts, e, FTS_SKIP);
		else if (strcmp(e->fts_name, "config") == 0 ||
		    strcmp(e->fts_name, "config.worktree") == 0)
			check_settings(e->fts_path);
	}
	fts_close(fts);
}

/* A .git that is a file names the folder, as a submodule's or a worktree's. */
static void
note_git(const char *path, struct words *git_paths)
{
	char *text = read_text(path), named[2 * PATH_MAX], real[PATH_MAX];
	int above = strlen(path) - strlen(".git");

	words_add(git_paths, "%s", path);
	if (text != NULL && strncmp(text, "gitdir: ", 8) == 0) {
		text[strcspn(text, "\r\n")] = '\0';
		snprintf(named, sizeof(named), "%.*s%s",
		    text[8] == '/' ? 0 : above, path, &text[8]);
		if (realpath(named, real) != NULL)
			words_add(git_paths, "%s", real);
	}
	free(text);
}

void
checkouts_scan(struct words *git_paths)
{
	FTS *fts;

	if (sandbox.allows_credentials && !sandbox.view.persists)
		return;
	fts = walk(sandbox.workspace);
	for (FTSENT *e; (e = fts_read(fts)) != NULL;) {
		bool is_git = strcmp(e->fts_name, ".git") == 0;

		if (e->fts_info == FTS_DP || e->fts_level == 0)
			continue;
		if (is_git)
			note_git(e->fts_path, git_paths);
		if (is_git || strcmp(e->fts_name, "node_modules") == 0)
			fts_set(fts, e, FTS_SKIP);
	}
	fts_close(fts);
	for (size_t i = 0; i < git_paths->count &&
	     !sandbox.allows_credentials && !problems_found();
	     i++)
		check_git_folder(git_paths->list[i]);
}
