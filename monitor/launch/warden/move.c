/*
 * Removing, renaming and linking, on the command's behalf. A new name must not
 * bring new rights, and Landlock cannot tell. So a rename or a link is never
 * left to the kernel. As with Landlock, one that would gain something fails
 * with EXDEV, and mv(1) goes on by copying, which is judged like any copy.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "monitor/launch/warden/warden.h"

#define MOVED_MAX 100000 /* entries that one rename may take along */

struct move {
	char from[PATH_MAX];
	char to[PATH_MAX];
	/* What the top of the tree needs, and so the most that the rest may. */
	enum effect deleting;
	enum effect writing;
	size_t count;
};

/* Where Landlock alone judges reads, a new folder of that name has no right. */
static bool
anchors_reads(const struct object *o)
{
	char parent[PATH_MAX];

	if ((warden.decides & DUTY_READ) || !IS_FOLDER(o) ||
	    !rights_cover(LIST_READ, o->pin.real))
		return false;
	memcpy(parent, o->pin.real, sizeof(parent));
	return !folder_up(parent) || !rights_cover(LIST_READ, parent);
}

static int
remove_object(const struct trap *t, const struct object *o)
{
	int flags = trap_flags(t);

	if (!EXISTS(o))
		return ENOENT;
	if (!IS_FOLDER(o) && (o->slash || (flags & AT_REMOVEDIR)))
		return ENOTDIR;
	if (IS_FOLDER(o) && !(flags & AT_REMOVEDIR))
		return EISDIR;
	if (o->dotted)
		return EINVAL;
	if (!verdict_permits(LIST_DELETE, o->pin.real, ""))
		return EACCES;
	if (!t->decides)
		return TRAP_GO_ON;
	if (anchors_reads(o))
		return EBUSY;
	if (IS_FOLDER(o))
		held_forget(o->pin.real);
	return pin_holds(&o->pin) &&
		unlinkat(o->pin.parent, o->pin.name, flags) == 0 ?
	    0 :
	    errno;
}

int
handle_remove(struct trap *t)
{
	struct object o;
	int result;

	if (trap_object(t, 0, true, &o) != 0)
		return TRAP_GO_ON;
	result = remove_object(t, &o);
	pin_drop(&o.pin);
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

/* Landlock's rights go with a folder, so they must hold where it ends up. */
static bool
carries_rights(const struct move *m)
{
	for (size_t i = LIST_READ; i <= LIST_DELETE; i++) {
		if (rights_cover(i, m->from) && !rights_cover(i, m->to))
			return true;
	}
	return false;
}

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
	    (rights_cover(LIST_READ, m->from) &&
		rights_cover(LIST_WRITE, m->from) &&
		rights_cover(LIST_DELETE, m->from) &&
		rights_cover(LIST_WRITE, m->to)))
		return true;
	if ((dir = folder_open(parent, name)) == NULL)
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

/* Returns 0 if the object may take the other's name. */
static int
judge_move(const struct object *from, const struct object *to)
{
	struct move m = { .deleting = verdict_effect(LIST_DELETE,
			      from->pin.real),
		.writing = verdict_effect(LIST_WRITE, to->pin.real) };
	char detail[PATH_MAX + 32];

	memcpy(m.from, from->pin.real, sizeof(m.from));
	memcpy(m.to, to->pin.real, sizeof(m.to));
	if (m.writing == EFFECT_DENY)
		return verdict_permits(LIST_WRITE, m.to, "") ? 0 : EACCES;
	if (m.deleting != EFFECT_DENY &&
	    !may_move(&m, from->pin.parent, from->pin.name, IS_FOLDER(from)))
		return EXDEV;
	snprintf(detail, sizeof(detail), ", by moving it to %s", m.to);
	return verdict_permits(LIST_DELETE, m.from, detail) &&
		verdict_permits(LIST_WRITE, m.to, "") ?
	    0 :
	    EACCES;
}

static int
rename_objects(const struct trap *t, const struct object *from,
    const struct object *to)
{
	int flags = trap_flags(t), result;

	if (!EXISTS(from) || (!EXISTS(to) && (flags & RENAME_EXCHANGE)))
		return ENOENT;
	if (EXISTS(to) && (flags & RENAME_NOREPLACE))
		return EEXIST;
	if (from->dotted || to->dotted || anchors_reads(from) ||
	    anchors_reads(to))
		return EBUSY;
	if (!IS_FOLDER(from) && (from->slash || to->slash))
		return ENOTDIR;
	if ((result = judge_move(from, to)) != 0 ||
	    ((flags & RENAME_EXCHANGE) && (result = judge_move(to, from)) != 0))
		return result;
	if (EXISTS(to) && !(flags & RENAME_EXCHANGE) &&
	    !verdict_permits(LIST_DELETE, to->pin.real, ", by replacing it"))
		return EACCES;
	if (!t->decides)
		return TRAP_GO_ON;
	if (IS_FOLDER(from) || IS_FOLDER(to)) {
		held_forget(from->pin.real);
		held_forget(to->pin.real);
	}
	return pin_holds(&from->pin) &&
		renameat2(from->pin.parent, from->pin.name, to->pin.parent,
		    to->pin.name, flags) == 0 ?
	    0 :
	    errno;
}

static int
link_objects(const struct trap *t, const struct object *from,
    const struct object *to)
{
	if (!EXISTS(from))
		return ENOENT;
	if (EXISTS(to))
		return EEXIST;
	if (verdict_effect(LIST_WRITE, to->pin.real) != EFFECT_DENY &&
	    gains_access(from->pin.real, to->pin.real))
		return EXDEV;
	if (!verdict_permits(LIST_WRITE, to->pin.real, ""))
		return EACCES;
	if (!t->decides)
		return TRAP_GO_ON;
	return pin_holds(&from->pin) &&
		linkat(from->pin.parent, from->pin.name, to->pin.parent,
		    to->pin.name, 0) == 0 ?
	    0 :
	    errno;
}

static int
with_both(const struct trap *t, bool keep_last,
    int (*act)(const struct trap *, const struct object *,
	const struct object *))
{
	struct object from, to;
	int result;

	if ((result = trap_object(t, 0, keep_last, &from)) != 0)
		return result;
	if ((result = trap_object(t, 1, true, &to)) == 0) {
		result = act(t, &from, &to);
		pin_drop(&to.pin);
	}
	pin_drop(&from.pin);
	return result;
}

int
handle_rename(struct trap *t)
{
	return with_both(t, true, rename_objects);
}

int
handle_link(struct trap *t)
{
	return with_both(t, !(trap_flags(t) & AT_SYMLINK_FOLLOW), link_objects);
}
