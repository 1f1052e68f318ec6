#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "common/policy/fence_bind.h"
#include "common/policy/fence_hide.h"
#include "libpicket/private.h"
#include "common/path.h"

struct loading {
	struct picket_error *error;
	bool refused;
};

/*
 * Stores the policy's first mistake in the caller's error, and ignores the
 * rest.
 */
static void
store_first_mistake(void *arg, const struct location *location,
    const char *cause)
{
	const char *entry = location->entry;
	struct loading *l = arg;

	/* Leave out an entry with an '@': it may be a URL with a password. */
	if (entry == NULL || strchr(entry, '@') > entry)
		entry = "";
	if (!l->refused)
		error_set(l->error, PICKET_ERR_PARSE, location->line,
		    "%.200s: line %u: %.120s%s%s", location->source,
		    location->line, entry, entry[0] == '\0' ? "" : ": ", cause);
	l->refused = true;
}

static struct fence *
load_fence(const char *file, struct loading *l)
{
	char folder[PATH_MAX], cause[CAUSE_MAX], *text;
	const struct fence_rule *rule;
	struct fence *f;
	size_t size;

	if (!fence_folder(file, folder) ||
	    !read_all(open(file, O_RDONLY | O_CLOEXEC | O_NOCTTY),
		POLICY_TEXT_MAX, &text, &size))
		return NULL;
	f = fence_parse(&(struct fence_source){ file, text, size, folder,
	    secure_getenv("HOME"), store_first_mistake, l });
	free(text);
	if (f != NULL && (errno = fence_bind(f)) == 0) {
		if ((rule = fence_hides_tracked(f, cause)) == NULL)
			return f;
		store_first_mistake(l,
		    &(struct location){ file, rule->line, rule->text }, cause);
	}
	fence_free(f);
	return NULL;
}

struct picket *
picket_load(const char *file, struct picket_error *error)
{
	struct loading l = { error, false };
	struct picket *p;

	if (!fence_name_valid(file)) {
		error_set(error, PICKET_ERR_NAME, 0,
		    "%.400s: a policy's file name must end in " FENCE_SUFFIX,
		    file);
		return NULL;
	}
	if ((p = calloc(1, sizeof(*p))) != NULL &&
	    (p->fence = load_fence(file, &l)) != NULL)
		return p;
	if (!l.refused)
		error_io(error, "load", file);
	free(p);
	return NULL;
}

void
picket_free(struct picket *p)
{
	if (p != NULL)
		fence_free(p->fence);
	free(p);
}

void
picket_set_approver(struct picket *p, picket_approver *approver, void *context)
{
	p->approver = approver;
	p->context = context;
}
