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

/*
 * These fill in the error and return -1. error_io() takes the cause from errno.
 */
int error_io(struct picket_error *, const char *verb, const char *object);
int error_set(struct picket_error *, enum picket_status, unsigned line,
    const char *format, ...) PRINTF_LIKE(4, 5);

/*
 * Acts on a decision, and calls the approver if it is "ask". Returns 0 if the
 * request may proceed, or fills in the error and returns -1.
 */
int request_authorize(const struct picket *, const struct picket_request *,
    struct decision, struct picket_error *);
/*
 * Converts a host and a TCP port to a rule. Returns false if either is invalid.
 */
bool request_host(struct rule *, const char *host, unsigned port);

#endif
