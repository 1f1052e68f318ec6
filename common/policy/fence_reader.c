#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "common/policy/fence_reader.h"

void
reader_refuse(struct reader *r, const char *format, ...)
{
	char cause[CAUSE_MAX];
	va_list ap;

	va_start(ap, format);
	vsnprintf(cause, sizeof(cause), format, ap);
	va_end(ap);
	r->source->refuse(r->source->arg, &r->location, cause);
	if (r->error == 0)
		r->error = EINVAL;
}

void
reader_add(struct reader *r, const struct fence_rule *rule)
{
	int error;

	if (!(rule->flags & FENCE_DERIVED) && r->count++ == RULES_MAX)
		reader_refuse(r, "past the limit of %d rules; use patterns",
		    RULES_MAX);
	if (r->count > RULES_MAX || (error = fence_add(r->fence, rule)) == 0)
		return;
	if (error == E2BIG)
		reader_refuse(r,
		    "past the limit of %d times that ** may follow another **",
		    INDEX_NESTED_MAX);
	else
		r->error = error;
}
