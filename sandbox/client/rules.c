/*
 * A policy's [filesystem] rules become mounts. A mount covers a whole folder or
 * one file that is there at the start, so patterns are expanded now. Nobody can
 * be asked, and so ask is deny.
 */
#include <sys/stat.h>

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <unistd.h>

#include "sandbox/client/sandbox.h"
#include "common/policy/fence_bind.h"
#include "common/path.h"

#define ENTRIES_MAX 1000000

/* gVisor has its own. */
static const char *const kernel_folders[] = { "/dev", "/proc", "/sys" };

static const struct fence *fence;

static const char *
wild_part(const struct fence_rule *rule)
{
	return &rule->pattern[rule->fixed];
}

static bool
is_plain(const struct fence_rule *rule)
{
	return *wild_part(rule) == '\0' || strcmp(wild_part(rule), "**") == 0;
}

static bool
says(enum fence_list list, const char *path, bool allow)
{
	struct decision d = fence_decide_path(fence, list, path);

	return d.rule != NULL && (d.effect == EFFECT_ALLOW) == allow;
}

/* A folder is allowed only with all in it, and denied even by itself. */
static bool
matches(const struct fence_rule *rule, const FTSENT *e)
{
	bool allow = rule->effect == EFFECT_ALLOW;
	char below[PATH_MAX + 8];
	struct stat st;

	if (e->fts_info != FTS_D && e->fts_info != FTS_DNR)
		return says(rule->list, e->fts_path, allow) &&
		    (lstat(e->fts_path, &st) == -1 || !S_ISLNK(st.st_mode));
	snprintf(below, sizeof(below), "%s/\1/\1", e->fts_path);
	return says(rule->list, below, allow) ||
	    (!allow && says(rule->list, e->fts_path, false));
}

static bool
is_kernels(const char *path)
{
	for (size_t i = 0; i < nitems(kernel_folders); i++) {
		if (real_within(path, kernel_folders[i]))
			return true;
	}
	return false;
}

static int
depth_of(const struct fence_rule *rule)
{
	const char *wild = wild_part(rule);
	int depth = *wild != '\0';

	if (strstr(wild, "**") != NULL)
		return INT_MAX;
	for (; *wild != '\0'; wild++)
		depth += *wild == '/';
	return depth;
}

/* Only what is in these is mounted, so that /var/tmp can stay writable. */
static bool
is_taken_apart(const struct fence_rule *rule, const char *path)
{
	return strcmp(path, "/") == 0 ||
	    (rule->effect == EFFECT_ALLOW && strcmp(path, "/var") == 0);
}

/* A walk goes by all the rules of its kind, so it need not be made again. */
static bool
repeats_walk(const struct fence_rule *rule)
{
	static const struct fence_rule *last;

	if (last != NULL && last->list == rule->list &&
	    last->effect == rule->effect && last->fixed == rule->fixed &&
	    strncmp(last->pattern, rule->pattern, rule->fixed) == 0 &&
	    depth_of(last) >= depth_of(rule))
		return true;
	last = rule;
	return false;
}

/* A rule with a link in it has a twin with the real path. */
static void
expand(const struct fence_rule *rule, void (*act)(const char *path))
{
	char root[PATH_MAX];
	size_t entries = 0;
	FTS *fts;
	int fd;

	fence_root(rule, root);
	if (repeats_walk(rule) || (fd = real_open(root, O_PATH, 0)) == -1)
		return;
	close(fd);
	fts = fts_open((char *[]){ root, NULL },
	    FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
	for (FTSENT *e; fts != NULL && (e = fts_read(fts)) != NULL;) {
		bool is_out = is_kernels(e->fts_path);

		if (entries++ == ENTRIES_MAX)
			fatalx("line %u: %s leads past the limit of %d files",
			    rule->line, rule->text, ENTRIES_MAX);
		if (e->fts_info == FTS_DP)
			continue;
		if (!is_out && !is_taken_apart(rule, e->fts_path) &&
		    matches(rule, e)) {
			act(e->fts_path);
			is_out = true;
		}
		if (is_out || e->fts_level >= depth_of(rule))
			fts_set(fts, e, FTS_SKIP);
	}
	if (fts == NULL || fts_close(fts) == -1)
		fatal("cannot read %s", root);
}

static void
show(const char *path)
{
	struct stat st;
	bool is_scratch;

	if (view_holder(path) != NULL || lstat(path, &st) == -1 ||
	    !(S_ISDIR(st.st_mode) || S_ISREG(st.st_mode)))
		return;
	/* Programs must be able to write there, if only to the overlay. */
	is_scratch = strcmp(path, "/tmp") == 0 || strcmp(path, "/var/tmp") == 0;
	view_add(path, is_scratch ? MOUNT_SYSTEM : MOUNT_READ_ONLY);
	sandbox.view.is_live = true;
}

/* What lies inside it is emptied too, or needs no mount any more. */
static void
hide(const char *path)
{
	struct mount_table *view = &sandbox.view;
	const struct mount_entry *holder = view_holder(path);
	bool is_in_view = holder != NULL && holder->kind != MOUNT_EMPTY;

	for (size_t i = view->nentries; i-- > 0;) {
		struct mount_entry *sight = &view->entries[i];

		if (!real_within(sight->path, path))
			continue;
		sight->kind = MOUNT_EMPTY;
		if (is_in_view && !real_within(sandbox.workspace, sight->path))
			*sight = view->entries[--view->nentries];
	}
	if (is_in_view)
		view_add(path, MOUNT_EMPTY);
}

static void
open_for_writing(const char *path)
{
	if (real_within(sandbox.workspace, path))
		view_add(sandbox.workspace, MOUNT_WRITABLE);
	else if (real_within(path, sandbox.workspace))
		view_add(path, MOUNT_WRITABLE);
}

static void
allow_write(const struct fence_rule *rule)
{
	char root[PATH_MAX];

	fence_root(rule, root);
	if (strcmp(wild_part(rule), "**") == 0 &&
	    real_within(root, sandbox.workspace) &&
	    real_open(root, O_PATH, 0) == -1 && errno == ENOENT)
		view_reserve(root);
	expand(rule, open_for_writing);
}

static void
deny_write(const struct fence_rule *rule)
{
	char root[PATH_MAX];

	fence_root(rule, root);
	if (!real_within(root, sandbox.workspace) &&
	    !real_within(sandbox.workspace, root))
		return;
	if (is_plain(rule))
		view_protect(root);
	else if (!sandbox.view.persists)
		expand(rule, view_protect);
	else
		problem(PROBLEM_POLICY,
		    "line %u: %s cannot be kept from a workspace that persists; "
		    "name files, or folders with /**",
		    rule->line, rule->text);
}

static void
allow_read(const struct fence_rule *rule)
{
	if (rule->flags & FENCE_UNBOUND)
		log_warnx("warning: line %u: %s is not shown, since a task can "
			  "replace a symbolic link in it; write the real path",
		    rule->line, rule->text);
	expand(rule, show);
}

static void
deny_read(const struct fence_rule *rule)
{
	expand(rule, hide);
}

/* Once a policy lists what may be written, nothing else may. */
static void
close_workspace(const struct fence_rule *rule)
{
	view_add(sandbox.workspace, MOUNT_READ_ONLY);
}

static void
for_each(enum fence_list list, bool allow,
    void (*act)(const struct fence_rule *))
{
	for (const struct fence_rule *r = fence->rules;
	     r < &fence->rules[fence->nrules]; r++) {
		if (r->list == list && (r->effect == EFFECT_ALLOW) == allow &&
		    !(r->flags & FENCE_SYSTEM))
			act(r);
	}
}

void
rules_apply(struct fence *f)
{
	f->workspace = sandbox.workspace;
	if ((errno = fence_bind(f)) != 0)
		fatal("cannot follow the policy's paths");
	fence = f;
	for_each(LIST_READ, true, allow_read);
	for_each(LIST_WRITE, true, close_workspace);
	for_each(LIST_WRITE, true, allow_write);
	for_each(LIST_WRITE, false, deny_write);
	for_each(LIST_DELETE, false, deny_write);
	for_each(LIST_READ, false, deny_read);
}
