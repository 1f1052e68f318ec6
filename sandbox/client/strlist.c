#include <stdarg.h>
#include <stdio.h>

#include "common/log.h"
#include "sandbox/client/strlist.h"

void
strlist_add(struct strlist *strings, const char *format, ...)
{
	va_list ap;

	strings->list = xreallocarray(strings->list, strings->count + 2,
	    sizeof(*strings->list));
	va_start(ap, format);
	if (vasprintf(&strings->list[strings->count++], format, ap) == -1)
		fatal("vasprintf");
	va_end(ap);
	strings->list[strings->count] = NULL;
}
