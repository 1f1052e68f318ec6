#ifndef FLOWD_PIECE_H
#define FLOWD_PIECE_H

#include "flowd/stream.h"

/*
 * Parses the next piece, which begins at the cursor, and advances the stream's
 * state if it is whole. `ended` says that the client has closed its side.
 */
enum head_status piece_read(struct stream *, struct cursor, bool ended,
    struct piece *);
/*
 * As head_read(), for ports on which a connection must name its server. It
 * returns HEAD_PROXY if the stream is to be read with piece_read() instead.
 */
enum head_status piece_read_first(const struct stream *, struct cursor,
    bool ended, struct head *);
/*
 * Returns true if an unfinished first piece is neither HTTP nor SOCKS, given
 * that the server has answered it.
 */
bool piece_is_other(const struct stream *, struct cursor);

#endif
