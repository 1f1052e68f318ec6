#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "common/log.h"
#include "lockdown/util.h"

char *
path_format(char *path, const char *format, ...)
{
	va_list ap;
	int len;

	va_start(ap, format);
	len = vsnprintf(path, PATH_MAX, format, ap);
	va_end(ap);
	if (len < 0 || len >= PATH_MAX)
		fatalx("a path is too long: %.100s", path);
	return path;
}

void
xpath_walk(const char *path, path_visit_fn *visit)
{
	if ((errno = path_walk(path, visit)) != 0)
		fatal("cannot resolve %s", path);
}
