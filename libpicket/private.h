/* What the library's own files share. */
#ifndef LIBPICKET_PRIVATE_H
#define LIBPICKET_PRIVATE_H

#include "libpicket/picket.h"
#include "common/policy/fence.h"

struct picket {
	struct fence *fence;
	picket_approver *approver;
	void *context;
};

/* These return -1. The first describes errno. */
int error_io(struct picket_error *, const char *verb, const char *object);
int error_set(struct picket_error *, enum picket_status, unsigned line,
    const char *format, ...) PRINTF_LIKE(4, 5);

/* Returns 0 if the request may go on, after asking if need be; else -1. */
int request_settle(const struct picket *, const struct picket_request *,
    struct decision, struct picket_error *);
/* False if the text is neither a name nor an address. */
bool request_host(struct rule *, const char *host, unsigned port);

#endif
