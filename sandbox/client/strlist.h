/* A growing list of strings, in the form of argv or environ. */
#ifndef SANDBOX_CLIENT_STRLIST_H
#define SANDBOX_CLIENT_STRLIST_H

#include "common/util.h"

/* It starts zeroed. Once it has a string, `list` ends in NULL. */
struct strlist {
	char **list;
	size_t count;
};

/* Appends a newly allocated string. */
void strlist_add(struct strlist *, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
