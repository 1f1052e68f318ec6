#include <sys/mman.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "common/git_index.h"
#include "common/policy/fence_bind.h"
#include "common/policy/fence_hide.h"

struct tracked_search {
	const struct fence *fence;
	const struct fence_rule *rule;
	char *cause;
};

/* Returns the "hide" rule that decides on reading the path, or NULL. */
static const struct fence_rule *
deciding_hide(const struct fence *f, const char *real)
{
	const struct fence_rule *r = fence_decide_path(f, LIST_READ, real).rule;

	return r != NULL && (r->flags & FENCE_HIDE) ? r : NULL;
}

/* The same, unless the rule applies through a folder above the path. */
static const struct fence_rule *
hiding_rule(const struct fence *f, const char *real)
{
	const struct fence_rule *rule = deciding_hide(f, real);
	char parent[PATH_MAX];

	if (rule == NULL)
		return NULL;
	snprintf(parent, sizeof(parent), "%.*s",
	    (int)MAX(strrchr(real, '/') - real, 1), real);
	return deciding_hide(f, parent) == NULL ? rule : NULL;
}

static bool
is_same_path(const char *path, void *other)
{
	return strcmp(path, other) == 0;
}

bool
fence_looks_empty(const struct fence *f, const char *real)
{
	struct stat st;

	return hiding_rule(f, real) != NULL &&
	    (lstat(real, &st) == 0 ? S_ISREG(st.st_mode) : errno == ENOENT) &&
	    git_search(real, is_same_path, (char *)real) == GIT_NOT_FOUND;
}

int
fence_open_empty(void)
{
	int fd = memfd_create("picket-hidden", MFD_CLOEXEC | MFD_ALLOW_SEALING);

	if (fd != -1 &&
	    fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SEAL) ==
		-1) {
		close_quietly(fd);
		return -1;
	}
	return fd;
}

static bool
is_hidden(const char *path, void *arg)
{
	struct tracked_search *s = arg;

	if ((s->rule = hiding_rule(s->fence, path)) == NULL)
		return false;
	snprintf(s->cause, CAUSE_MAX,
	    "git tracks %.160s, and would commit it as empty; narrow the "
	    "rule, or write deny read",
	    path);
	return true;
}

const struct fence_rule *
fence_hides_tracked(const struct fence *f, char cause[CAUSE_MAX])
{
	struct tracked_search search = { f, NULL, cause };
	char root[PATH_MAX], searched[PATH_MAX] = "";

	for (const struct fence_rule *r = f->rules; r < &f->rules[f->nrules];
	     r++) {
		if (r->list != LIST_READ || !(r->flags & FENCE_HIDE))
			continue;
		fence_root(r, root);
		if (r->pattern[r->fixed] == '\0')
			strrchr(root, '/')[0] = '\0';
		if (root[0] != '\0' && strcmp(root, searched) == 0)
			continue;
		memcpy(searched, root, sizeof(searched));
		switch (git_search(root, is_hidden, &search)) {
		case GIT_FOUND:
			return search.rule;
		case GIT_UNREADABLE:
			snprintf(cause, CAUSE_MAX,
			    "cannot read git's index to see whether the file "
			    "is tracked; repair it, or write deny read");
			return r;
		case GIT_NOT_FOUND:
			break;
		}
	}
	return NULL;
}
