#include <stdarg.h>
#include <stdio.h>

#include "proto/event.h"

void
finding_send(struct chan *chan, bool critical, enum control control,
    const char *code, const char *format, ...)
{
	struct msg_finding msg = { .critical = critical, .control = control };
	va_list ap;

	snprintf(msg.code, sizeof(msg.code), "%s", code);
	va_start(ap, format);
	vsnprintf(msg.detail, sizeof(msg.detail), format, ap);
	va_end(ap);
	chan_send(chan, MSG_FINDING, &msg, sizeof(msg));
}
