/* Reads a connection piece by piece, and judges each host that it names. */
#ifndef FLOWD_FOLLOW_H
#define FLOWD_FOLLOW_H

#include "flowd/flow_table.h"

enum progress {
	PROGRESS_MORE,	  /* the segment may go, and the check goes on */
	PROGRESS_DONE,	  /* the segment may go, and has the last head */
	PROGRESS_ASKED,	  /* the segment must wait for dnsd's verdict */
	PROGRESS_FULL,	  /* the server has to acknowledge more first */
	PROGRESS_REFUSED, /* `refusal` says why */
};

/* Reads `fresh`, the bytes of the segment that continue the stream. */
enum progress follow_read(struct flow *, const struct segment *,
    struct cursor fresh, struct msg_flow_seen *refusal);
/* Takes dnsd's verdict. The connection is NULL if it is no longer known. */
void follow_take_verdict(struct flow *, const struct msg_target *);
/* Returns true if audit mode still awaits a verdict that it has to report. */
bool follow_lacks_verdicts(void);

#endif
