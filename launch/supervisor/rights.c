/* What Landlock is granted, and so what is left for the warden to decide. */
#include <sys/syscall.h>

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <linux/landlock.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "launch/supervisor/supervisor.h"

#define FS(name) LANDLOCK_ACCESS_FS_##name
#define ON_FILES (FS(EXECUTE) | FS(READ_FILE) | FS(WRITE_FILE) | FS_TRUNCATE)

#define SEARCHED_MAX 500000 /* entries, in the search for programs */
#define LOADERS	     "/lib*/ld-*.so*"

static const uint64_t rights[LISTS] = {
	[LIST_READ] = FS(READ_FILE) | FS(READ_DIR),
	[LIST_WRITE] = FS(WRITE_FILE) | FS_TRUNCATE | FS(MAKE_DIR) |
	    FS(MAKE_REG) | FS(MAKE_SOCK) | FS(MAKE_FIFO) | FS(MAKE_SYM) |
	    FS_REFER,
	[LIST_DELETE] = FS(REMOVE_DIR) | FS(REMOVE_FILE) | FS_REFER,
	[LIST_PROGRAM] = FS(EXECUTE),
};

static uint64_t handled;
/* The allowed programs, which Landlock must also let be read. */
static struct index *programs;

static void
grant(enum fence_list list, const char *real)
{
	uint64_t given = rights[list] & handled;
	int fd = real_open(real, O_PATH, 0);
	struct stat st;

	if (fd == -1)
		return;
	if (fstat(fd, &st) == -1 || !S_ISDIR(st.st_mode))
		given &= ON_FILES;
	else if (list <= LIST_WRITE)
		held_note(list, real);
	/* EBADFD is for a pipe or the like, which Landlock never guards. */
	if (!restrict_grant(supervisor.ruleset, given, fd) && errno != EBADFD)
		fatal("%s: Landlock refuses %s", self.plan->fence.name, real);
}

static struct ranks
ranks_of(enum fence_list list, const char *real)
{
	return index_find(supervisor.fence->indexes[list], real);
}

static bool
allows(uint32_t rank)
{
	return fence_decision(supervisor.fence, rank).effect == EFFECT_ALLOW;
}

bool
rights_cover(enum fence_list list, const char *real)
{
	struct ranks r = ranks_of(list, real);

	return allows(r.self) && allows(r.whole) && allows(r.below);
}

static bool
holds_programs(const char *real)
{
	struct ranks r = index_find(programs, real);

	return r.self != 0 || r.below != 0;
}

/* Is it worth looking in this folder, which cannot be granted as a whole? */
static bool
is_worth_entering(enum fence_list list, char real[PATH_MAX])
{
	struct ranks r = ranks_of(list, real);
	bool others_whole;

	if (r.below == 0 || (r.whole != 0 && !allows(r.whole)) ||
	    !folder_append(real, "\1"))
		return false;
	others_whole = rights_cover(list, real);
	folder_up(real);
	if (others_whole || real[1] == '\0' || real_within(real, "/dev"))
		return true;
	return list == LIST_READ && holds_programs(real) &&
	    !real_within(real, "/proc") && !real_within(real, "/sys");
}

static void
warn_of_new_programs(const char *real)
{
	static bool warned;
	const struct fence_rule *by = fence_decision(supervisor.fence,
	    ranks_of(LIST_READ, real).below)
					  .rule;

	if (warned || index_find(programs, real).below == 0 ||
	    verdict_effect(LIST_WRITE, real) == EFFECT_DENY ||
	    access(real, W_OK) == -1)
		return;
	warned = true;
	log_warnx(
	    "%s:%u: only a part of %s may be read, so a program that is made there cannot be run; "
	    "build into a folder that exists and can all be read",
	    self.plan->fence.name, by->line, real);
}

/*
 * Grants the largest parts of a tree that are allowed as a whole. Of single
 * files, only programs and devices need it: the warden opens the others.
 */
static void
grant_parts(const struct fence_rule *rule, char real[PATH_MAX], int parent,
    const char *name)
{
	static size_t searched;
	enum fence_list list = rule->list;
	const struct dirent *entry;
	DIR *dir;

	if (rights_cover(list, real)) {
		grant(list, real);
		return;
	}
	if (!is_worth_entering(list, real) ||
	    (dir = folder_open(parent, name)) == NULL)
		return;
	if (list == LIST_READ)
		warn_of_new_programs(real);
	while ((entry = folder_next(dir)) != NULL) {
		if (++searched > SEARCHED_MAX)
			fatalx(
			    "%s:%u: cannot be enforced: past the limit of %d files "
			    "to search for programs; narrow it, or the command rules",
			    self.plan->fence.name, rule->line, SEARCHED_MAX);
		if (entry->d_type == DT_LNK ||
		    !folder_append(real, entry->d_name))
			continue;
		if (entry->d_type == DT_DIR)
			grant_parts(rule, real, dirfd(dir), entry->d_name);
		else if (verdict_effect(list, real) == EFFECT_ALLOW &&
		    (entry->d_type == DT_CHR ||
			(list == LIST_READ &&
			    faccessat(dirfd(dir), entry->d_name, X_OK, 0) ==
				0)))
			grant(list, real);
		folder_up(real);
	}
	closedir(dir);
}

/* Could the command take it away, and Landlock's rights with it? */
static bool
is_removable(const char *real)
{
	char parent[PATH_MAX];

	snprintf(parent, sizeof(parent), "%s", real);
	return verdict_effect(LIST_DELETE, real) != EFFECT_DENY &&
	    !real_within(supervisor.fence->folder, real) && folder_up(parent) &&
	    access(parent, W_OK) == 0;
}

/* Does the rule for a larger tree take care of this one? */
static bool
is_part_of_another(enum fence_list list, const char *real)
{
	char parent[PATH_MAX];

	snprintf(parent, sizeof(parent), "%s", real);
	return folder_up(parent) &&
	    (rights_cover(list, parent) ||
		(allows(ranks_of(list, parent).whole) &&
		    !allows(ranks_of(list, real).below) &&
		    !real_within(real, "/dev")));
}

/* Returns true if Landlock then does all that the rule says. */
static bool
grant_rule(const struct fence_rule *rule)
{
	const char *wild = &rule->pattern[rule->fixed];
	char root[PATH_MAX];
	struct stat st;
	int fd;

	fence_root(rule, root);
	if (is_part_of_another(rule->list, root))
		return true;
	/* If a link is in the way, another rule has the real path. */
	if ((fd = real_open(root, O_PATH, 0)) == -1)
		return errno == ELOOP || (rule->flags & FENCE_SYSTEM);
	if (fstat(fd, &st) == -1)
		fatal("%s", root);
	close(fd);
	if (S_ISDIR(st.st_mode)) {
		if (*wild != '\0')
			grant_parts(rule, root, AT_FDCWD, root);
		return rights_cover(rule->list, root) &&
		    (rule->list != LIST_DELETE || !is_removable(root));
	}
	if (verdict_effect(rule->list, root) == EFFECT_ALLOW)
		grant(rule->list, root);
	return rule->list != LIST_DELETE && !is_removable(root);
}

/* The kernel would let it be renamed, and its rights would go along. */
static bool
could_wander(const struct fence_rule *rule)
{
	char root[PATH_MAX];

	fence_root(rule, root);
	return folder_up(root) && rights_cover(LIST_DELETE, root) &&
	    !rights_cover(rule->list, root);
}

/* Moves go with every duty, since a new name may bring other rights. */
static unsigned
duties_left(const struct fence_rule *rule)
{
	unsigned changes = DUTY_WRITE | DUTY_DELETE | DUTY_TRUNCATE | DUTY_MOVE;

	if (rule->effect != EFFECT_ALLOW || !grant_rule(rule))
		return rule->list == LIST_READ ? DUTY_READ | DUTY_MOVE :
						 changes;
	if (!(rule->flags & FENCE_SYSTEM) && could_wander(rule))
		return changes;
	return 0;
}

static void
grant_running(const char *path)
{
	char real[PATH_MAX];

	if (real_path(&(struct walk){ 0 }, path, real) == 0)
		grant(LIST_PROGRAM, real);
}

/* The kernel runs it for the script. The warden refuses it to anyone else. */
static void
grant_interpreter(const char *real)
{
	int fd = real_open(real, O_RDONLY | O_NONBLOCK, 0);
	char head[256] = "", *name = &head[2];

	if (read(fd, head, sizeof(head) - 1) > 2 &&
	    strncmp(head, "#!", 2) == 0) {
		name += strspn(name, " \t");
		name[strcspn(name, " \t\n")] = '\0';
		if (name[0] == '/')
			grant_running(name);
	}
	close_quietly(fd);
}

/* The warden judges each exec, so this only needs to be enough. */
static void
grant_program(const struct fence_rule *rule)
{
	char root[PATH_MAX];

	if (index_add(programs, rule->pattern, rule->fixed, 1) != 0)
		fatalx("%s:%u: too many patterns", self.plan->fence.name,
		    rule->line);
	fence_root(rule, root);
	if (rule->pattern[rule->fixed] == '\0')
		grant_interpreter(root);
	while ((is_removable(root) ||
		   (access(root, F_OK) == -1 &&
		       verdict_effect(LIST_WRITE, root) != EFFECT_DENY)) &&
	    folder_up(root))
		continue;
	grant(LIST_PROGRAM, root);
}

static void
grant_loaders(void)
{
	char real[PATH_MAX];
	glob_t found;

	if (glob(LOADERS, GLOB_NOSORT, NULL, &found) != 0)
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		if (real_path(&(struct walk){ 0 }, found.gl_pathv[i], real) !=
		    0)
			continue;
		grant(LIST_PROGRAM, real);
		if (index_add(programs, real, strlen(real), 1) != 0)
			fatalx("out of memory");
	}
	globfree(&found);
}

static bool
can_apply(const struct fence_rule *rule)
{
	char cause[CAUSE_MAX];

	return (rule->effect == EFFECT_ALLOW ||
		   (rule->effect == EFFECT_ASK && self.plan->is_interactive)) &&
	    fence_rule_unreachable(supervisor.fence, rule, cause) == NULL;
}

void
rights_build(void)
{
	const struct fence *f = supervisor.fence;

	handled = (supervisor.old_landlock ? FS_REFER : FS_TRUNCATE) * 2 - 1;
	supervisor.ruleset = syscall(SYS_landlock_create_ruleset, &handled,
	    sizeof(handled), 0);
	if (supervisor.ruleset == -1 || (programs = index_new()) == NULL)
		supervisor_unable("Landlock");
	supervisor.decides = DUTY_EXECUTE | DUTY_ATTRIBUTE |
	    (supervisor.old_landlock ? DUTY_TRUNCATE : 0);
	grant_loaders();
	for (const struct fence_rule *r = f->rules; r < &f->rules[f->nrules];
	     r++) {
		if (r->list == LIST_PROGRAM && can_apply(r))
			grant_program(r);
	}
	for (const struct fence_rule *r = f->rules; r < &f->rules[f->nrules];
	     r++) {
		if (r->list <= LIST_DELETE && can_apply(r))
			supervisor.decides |= duties_left(r);
	}
}
