#ifndef FLOWD_PARSE_H
#define FLOWD_PARSE_H

#include "flowd/head.h"

/* Detects the protocol of a stream's first bytes, and parses its head. `ended`
 * says that the client has closed its side after these bytes. It does no I/O.
 */
enum head_status head_read(struct cursor, bool ended, struct head *);

#endif
