/*
 * Removes, renames and links files on the command's behalf. A new name must not
 * give a file more access than its old one, and Landlock knows too little of
 * the policy to check that. So we make every rename and link that we enforce.
 * One that would gain access fails with EXDEV, as it does under Landlock, and
 * mv(1) then falls back on a copy, which is checked like any other.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "launch/supervisor/folder.h"
#include "launch/supervisor/handlers.h"
#include "launch/supervisor/landlock_dirs.h"
#include "launch/supervisor/verdict.h"

#define MOVED_MAX 100000 /* entries that are checked for one rename */

struct move {
	char from[PATH_MAX];
	char to[PATH_MAX];
	/* The effects for the top of the tree. No entry's may be stricter. */
	enum effect deleting;
	enum effect writing;
	size_t count;
};

/*
 * Does reading in this directory depend only on a Landlock rule on its inode?
 * It must then stay, because a new one of that name would be unreadable.
 */
static bool
has_needed_read_rule(const struct path_handle *o)
{
	char parent[PATH_MAX];

	if ((supervisor.enforces & CALLS_READ) || !IS_FOLDER(o) ||
	    !verdict_allows_tree(LIST_READ, o->real))
		return false;
	memcpy(parent, o->real, sizeof(parent));
	return !folder_up(parent) || !verdict_allows_tree(LIST_READ, parent);
}

static int
remove_object(const struct trap *t, const struct path_handle *o)
{
	int flags = trap_flags(t);
	int error = path_handle_removal_error(o, flags & AT_REMOVEDIR);

	if (error != 0)
		return error;
	if (!verdict_permits(LIST_DELETE, o->real, ""))
		return EACCES;
	if (!t->enforces)
		return TRAP_CONTINUE;
	if (has_needed_read_rule(o))
		return EBUSY;
	if (IS_FOLDER(o))
		landlock_dirs_remove(o->real);
	return path_handle_is_current(o) &&
		unlinkat(o->parent, o->name, flags) == 0 ?
	    0 :
	    errno;
}

int
handle_remove(struct trap *t)
{
	struct path_handle o;
	int result = trap_object(t, 0, LINK_NAMED, &o);

	if (result != 0)
		return trap_lookup_failed(result);
	result = remove_object(t, &o);
	path_handle_release(&o);
	return result;
}

static bool
gains_access(const char *from, const char *to)
{
	for (size_t i = LIST_READ; i <= LIST_WRITE; i++) {
		if (verdict_effect(i, to) < verdict_effect(i, from))
			return true;
	}
	return false;
}

/* Would the directory take Landlock rights to a path that must not have them?
 */
static bool
carries_rights(const struct move *m)
{
	for (size_t i = LIST_READ; i <= LIST_DELETE; i++) {
		if (verdict_allows_tree(i, m->from) &&
		    !verdict_allows_tree(i, m->to))
			return true;
	}
	return false;
}

/* Checks the old and the new path of the entry, and of everything below it. */
static bool
may_move(struct move *m, int parent, const char *name, bool folder)
{
	size_t from_len = strlen(m->from), to_len = strlen(m->to);
	const struct dirent *entry;
	bool may = true;
	DIR *dir;

	if (m->count++ == MOVED_MAX || gains_access(m->from, m->to) ||
	    verdict_effect(LIST_DELETE, m->from) > m->deleting ||
	    verdict_effect(LIST_WRITE, m->to) > m->writing ||
	    (folder && carries_rights(m)))
		return false;
	if (!folder ||
	    (verdict_allows_tree(LIST_READ, m->from) &&
		verdict_allows_tree(LIST_WRITE, m->from) &&
		verdict_allows_tree(LIST_DELETE, m->from) &&
		verdict_allows_tree(LIST_WRITE, m->to)))
		return true;
	if ((dir = dir_open(parent, name)) == NULL)
		return false;
	while (may && (entry = folder_next(dir)) != NULL) {
		may = folder_append(m->from, entry->d_name) &&
		    folder_append(m->to, entry->d_name) &&
		    may_move(m, dirfd(dir), entry->d_name,
			entry->d_type == DT_DIR);
		m->from[from_len] = m->to[to_len] = '\0';
	}
	closedir(dir);
	return may;
}

/* Returns 0 if the policy lets `from` take the name of `to`, or an errno. */
static int
check_move(const struct path_handle *from, const struct path_handle *to)
{
	struct move m = { .deleting = verdict_effect(LIST_DELETE, from->real),
		.writing = verdict_effect(LIST_WRITE, to->real) };
	char detail[PATH_MAX + 32];

	memcpy(m.from, from->real, sizeof(m.from));
	memcpy(m.to, to->real, sizeof(m.to));
	if (m.writing == EFFECT_DENY)
		return verdict_permits(LIST_WRITE, m.to, "") ? 0 : EACCES;
	if (m.deleting != EFFECT_DENY &&
	    !may_move(&m, from->parent, from->name, IS_FOLDER(from)))
		return EXDEV;
	snprintf(detail, sizeof(detail), ", by moving it to %s", m.to);
	return verdict_permits(LIST_DELETE, m.from, detail) &&
		verdict_permits(LIST_WRITE, m.to, "") ?
	    0 :
	    EACCES;
}

/* The errors that do not depend on permissions, in the kernel's order. */
static int
rename_error(const struct path_handle *from, const struct path_handle *to,
    int flags)
{
	const struct path_handle *other = flags & RENAME_EXCHANGE ? to : from;

	if (from->walk.dots != 0)
		return EBUSY;
	if (to->walk.dots != 0)
		return flags & RENAME_NOREPLACE ? EEXIST : EBUSY;
	if (!EXISTS(from) || !EXISTS(other))
		return ENOENT;
	if (EXISTS(to) && (flags & RENAME_NOREPLACE))
		return EEXIST;
	if ((from->walk.slash && !IS_FOLDER(from)) ||
	    (to->walk.slash && !IS_FOLDER(other)))
		return ENOTDIR;
	return 0;
}

static int
rename_objects(const struct trap *t, const struct path_handle *from,
    const struct path_handle *to)
{
	int flags = trap_flags(t), result = rename_error(from, to, flags);

	if (result != 0)
		return result;
	if (has_needed_read_rule(from) || has_needed_read_rule(to))
		return EBUSY;
	if ((result = check_move(from, to)) != 0 ||
	    ((flags & RENAME_EXCHANGE) && (result = check_move(to, from)) != 0))
		return result;
	if (EXISTS(to) && !(flags & RENAME_EXCHANGE) &&
	    !verdict_permits(LIST_DELETE, to->real, ", by replacing it"))
		return EACCES;
	if (!t->enforces)
		return TRAP_CONTINUE;
	if (IS_FOLDER(from) || IS_FOLDER(to)) {
		landlock_dirs_remove(from->real);
		landlock_dirs_remove(to->real);
	}
	return path_handle_is_current(from) &&
		renameat2(from->parent, from->name, to->parent, to->name,
		    flags) == 0 ?
	    0 :
	    errno;
}

static int
link_objects(const struct trap *t, const struct path_handle *from,
    const struct path_handle *to)
{
	if (EXISTS(to))
		return EEXIST;
	if (to->walk.slash)
		return ENOENT;
	if (verdict_effect(LIST_WRITE, to->real) != EFFECT_DENY &&
	    gains_access(from->real, to->real))
		return EXDEV;
	if (!verdict_permits(LIST_WRITE, to->real, ""))
		return EACCES;
	if (!t->enforces)
		return TRAP_CONTINUE;
	return path_handle_is_current(from) &&
		linkat(from->parent, from->name, to->parent, to->name, 0) == 0 ?
	    0 :
	    errno;
}

static int
with_both(const struct trap *t, enum last_link last,
    int (*act)(const struct trap *, const struct path_handle *,
	const struct path_handle *))
{
	struct path_handle from, to;
	int result;

	if ((result = trap_object(t, 0, last, &from)) != 0)
		return result;
	if (last != LINK_NAMED && !EXISTS(&from)) {
		result = ENOENT;
	} else if ((result = trap_object(t, 1, LINK_NAMED, &to)) == 0) {
		result = act(t, &from, &to);
		path_handle_release(&to);
	}
	path_handle_release(&from);
	return result;
}

int
handle_rename(struct trap *t)
{
	return with_both(t, LINK_NAMED, rename_objects);
}

int
handle_link(struct trap *t)
{
	return with_both(t,
	    trap_flags(t) & AT_SYMLINK_FOLLOW ? LINK_FOLLOWED : LINK_KEPT,
	    link_objects);
}
