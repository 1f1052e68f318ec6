#include "common/role.h"
#include "flowd/verdicts.h"

static struct msg_queue_verdicts batch;
static bool has_packets;

void
verdicts_flush(void)
{
	struct chan *fwd = self.peers[ROLE_FWD].chan;

	/*
	 * Verdicts must arrive, and the kernel's queue limits their number. A
	 * batch of marks alone may be dropped if the channel is full, because
	 * the connection's packets then only keep coming to flowd.
	 */
	if (has_packets)
		chan_send(fwd, MSG_QUEUE_VERDICTS, &batch, sizeof(batch));
	else if (batch.count > 0)
		chan_offer(fwd, MSG_QUEUE_VERDICTS, &batch, sizeof(batch));
	batch.count = 0;
	has_packets = false;
}

static void
add_verdict(struct queue_verdict verdict)
{
	if (batch.count == nitems(batch.verdicts))
		verdicts_flush();
	batch.verdicts[batch.count++] = verdict;
	has_packets |= verdict.action != QUEUE_NO_PACKET;
}

void
verdicts_add_marks(const struct five_tuple *tuple, enum flow_mark marks)
{
	add_verdict((struct queue_verdict){ .marks = marks, .tuple = *tuple });
}

void
verdicts_add_packet(const struct segment *s, enum queue_action action,
    enum flow_mark marks)
{
	if (s->queued)
		add_verdict((struct queue_verdict){ .packet = s->packet,
		    .action = action,
		    .marks = marks,
		    .tuple = s->tuple });
}
