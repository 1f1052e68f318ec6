/* The head of a stream: a ClientHello, or the head of a request. No I/O. */
#ifndef FLOWD_HEAD_H
#define FLOWD_HEAD_H

#include "common/name.h"

enum head_status {
	HEAD_PARTIAL, /* no server could act on it yet */
	HEAD_WHOLE,
	HEAD_OTHER, /* plainly neither TLS nor HTTP */
	HEAD_BAD,   /* servers could differ on what it asks for */
	HEAD_LONG,
};

/* The names found so far. A request has two if its target is absolute. */
struct head {
	size_t nnames;
	struct name names[2];
};

/* `ended` says that the client has closed its side after these bytes. */
enum head_status head_read(struct cursor, bool ended, struct head *);

/* For the two readers below. False if the text is no host name. */
bool head_add_name(struct head *, struct cursor text);
enum head_status tls_read(struct cursor, struct head *);
enum head_status http_read(struct cursor, struct head *);

#endif
