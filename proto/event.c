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

bool
finding_valid(const struct msg_finding *msg)
{
	return msg->critical <= 1 && msg->control < CONTROLS &&
	    MSG_TEXT_OK(msg->code) && MSG_TEXT_OK(msg->detail) &&
	    msg->code[strspn(msg->code, "abcdefghijklmnopqrstuvwxyz_")] == '\0';
}

void
inventory_send(struct chan *chan, enum inventory_list list, const char *format,
    ...)
{
	struct msg_inventory msg = { .list = list };
	va_list ap;

	va_start(ap, format);
	vsnprintf(msg.text, sizeof(msg.text), format, ap);
	va_end(ap);
	chan_send(chan, MSG_INVENTORY, &msg, sizeof(msg));
}
