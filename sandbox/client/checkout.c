#include <sys/stat.h>

#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/log.h"
#include "common/policy/input.h"
#include "common/policy/problem.h"
#include "sandbox/client/checkout.h"

static const struct {
	const char *pattern; /* for a line without its leading blanks */
	const char *what;
} credential_lines[] = {
	{ "extraheader*=*authorization*", "a token" },
	{ "path*=*git-credentials-*", "the path of a token" },
	{ "sshcommand*=* -i*", "the path of an SSH key" },
};

/*
 * Returns the text, which the caller frees, or NULL. O_NONBLOCK keeps a FIFO in
 * place of the file from hanging us.
 */
static char *
read_text(const char *path)
{
	struct input in;

	input_from_fd(&in, open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY),
	    POLICY_TEXT_MAX);
	return in.text;
}

/*
 * The URL is scanned by hand. A glob for it would need +(...), for which
 * fnmatch(3) recurses once for each letter and can overflow the stack.
 */
static const char *
credential_in_url(char *line)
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
credential_in_line(char *line)
{
	for (size_t i = 0; i < nitems(credential_lines); i++) {
		if (fnmatch(credential_lines[i].pattern, line, FNM_CASEFOLD) ==
		    0)
			return credential_lines[i].what;
	}
	return credential_in_url(line);
}

static void
check_settings(const char *path)
{
	char *text = read_text(path), *rest = text, *line;
	const char *found = NULL;

	while (found == NULL && (line = strsep(&rest, "\r\n")) != NULL) {
		line += strspn(line, " \t");
		if (line[0] != '#' && line[0] != ';')
			found = credential_in_line(line);
	}
	if (found != NULL)
		problem(PROBLEM_POLICY,
		    "%s holds %s; set persist-credentials: false on "
		    "actions/checkout, or allow-checkout-credentials",
		    path, found);
	free(text);
}

/*
 * Returns true for git's large "objects" and "refs" folders, which contain no
 * settings. A submodule's folder may have such a name too, but has no HEAD
 * beside it.
 */
static bool
is_object_or_ref_store(const FTSENT *e)
{
	char head[PATH_MAX + sizeof("/../HEAD")];

	snprintf(head, sizeof(head), "%s/../HEAD", e->fts_path);
	return (strcmp(e->fts_name, "objects") == 0 ||
		   strcmp(e->fts_name, "refs") == 0) &&
	    access(head, F_OK) == 0;
}

static FTS *
open_tree(const char *top)
{
	FTS *fts = fts_open((char *[]){ (char *)top, NULL },
	    FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);

	if (fts == NULL)
		fatal("cannot read %s", top);
	return fts;
}

/*
 * Searches the whole folder, because the settings of submodules and worktrees
 * are in its subfolders.
 */
static void
check_git_folder(const char *folder)
{
	FTS *fts = open_tree(folder);

	for (FTSENT *e; (e = fts_read(fts)) != NULL;) {
		if (e->fts_info == FTS_D && e->fts_level > 0 &&
		    is_object_or_ref_store(e))
			fts_set(fts, e, FTS_SKIP);
		else if (strcmp(e->fts_name, "config") == 0 ||
		    strcmp(e->fts_name, "config.worktree") == 0)
			check_settings(e->fts_path);
	}
	fts_close(fts);
}

/*
 * Adds the path of a .git. In a submodule or a worktree that is a file which
 * names the real folder, and then that folder is added too.
 */
static void
add_git_path(const char *path, struct strlist *git_paths)
{
	char *text = read_text(path), named[2 * PATH_MAX], real[PATH_MAX];
	int above = strlen(path) - strlen(".git");

	strlist_add(git_paths, "%s", path);
	if (text != NULL && strncmp(text, "gitdir: ", 8) == 0) {
		text[strcspn(text, "\r\n")] = '\0';
		snprintf(named, sizeof(named), "%.*s%s",
		    text[8] == '/' ? 0 : above, path, &text[8]);
		if (realpath(named, real) != NULL)
			strlist_add(git_paths, "%s", real);
	}
	free(text);
}

void
checkout_find_git_paths(const char *workspace, struct strlist *git_paths)
{
	FTS *fts = open_tree(workspace);

	for (FTSENT *e; (e = fts_read(fts)) != NULL;) {
		bool is_git = strcmp(e->fts_name, ".git") == 0;

		if (e->fts_info == FTS_DP || e->fts_level == 0)
			continue;
		if (is_git)
			add_git_path(e->fts_path, git_paths);
		if (is_git || strcmp(e->fts_name, "node_modules") == 0)
			fts_set(fts, e, FTS_SKIP);
	}
	fts_close(fts);
}

void
checkout_refuse_credentials(const struct strlist *git_paths)
{
	for (size_t i = 0; i < git_paths->count && !problems_found(); i++)
		check_git_folder(git_paths->list[i]);
}
