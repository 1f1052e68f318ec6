/* picket-askd queues the questions that "ask" rules raise, and sends replies.
 */
#include <sys/ioctl.h>

#include <bsd/sys/queue.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/confine.h"
#include "common/policy/match.h"
#include "launch/askd/prompt.h"
#include "proto/ask.h"

static const struct permit permits[] = {
	/* The terminal and the freezer. */
	PERMIT(read),
	PERMIT(write),
	/* The terminal's modes and queues. TIOCSTI is not among these. */
	PERMIT_IF(ioctl, { 1, SCMP_CMP_EQ, TCGETS, 0 }),
	PERMIT_IF(ioctl, { 1, SCMP_CMP_EQ, TCSETS, 0 }),
	PERMIT_IF(ioctl, { 1, SCMP_CMP_EQ, TCXONC, 0 }),
	PERMIT_IF(ioctl, { 1, SCMP_CMP_EQ, TCFLSH, 0 }),
	/* TCGETS2 and TCSETS2, which glibc uses from 2.42 on. */
	PERMIT_IF(ioctl, { 1, SCMP_CMP_MASKED_EQ, 0xfffe, _IO('T', 0x2a) }),
};

struct question {
	TAILQ_ENTRY(question) entry;
	struct name host; /* len is 0 for a question from the supervisor */
	struct msg_ask_access access;
};

static TAILQ_HEAD(, question) queue = TAILQ_HEAD_INITIALIZER(queue);
static size_t nqueued;
static struct peer peers[ROLES];
static struct matcher *matcher;

static void
send_host_reply(const struct name *host, bool approved)
{
	static const enum role receivers[] = { ROLE_RESOLVER, ROLE_DNSD };
	struct msg_ask_host_reply msg = { *host, approved };

	for (size_t i = 0; i < nitems(receivers); i++)
		chan_send(peers[receivers[i]].chan, MSG_ASK_HOST_REPLY, &msg,
		    sizeof(msg));
}

static void
on_answer(bool approved)
{
	struct question *q = TAILQ_FIRST(&queue);

	if (q->host.len != 0)
		send_host_reply(&q->host, approved);
	else
		chan_send(peers[ROLE_SUPERVISOR].chan, MSG_ASK_ACCESS_REPLY,
		    &(struct msg_ask_access_reply){ approved },
		    sizeof(struct msg_ask_access_reply));
	prompt_end();
	TAILQ_REMOVE(&queue, q, entry);
	nqueued--;
	free(q);
	if ((q = TAILQ_FIRST(&queue)) != NULL)
		prompt_begin(q->access.line, q->access.text, on_answer);
}

/* dnsd has at most ASKED_MAX questions open, and the supervisor has one. */
static bool
enqueue(const struct question *given)
{
	struct question *q;

	if (nqueued > ASKED_MAX)
		return false;
	q = memcpy(xcalloc(1, sizeof(*q)), given, sizeof(*q));
	TAILQ_INSERT_TAIL(&queue, q, entry);
	if (nqueued++ == 0)
		prompt_begin(q->access.line, q->access.text, on_answer);
	return true;
}

static bool
on_host(const struct message *m)
{
	struct question q = { .host = *(const struct name *)m->body };
	char text[NAME_TEXT_MAX];

	if (!name_valid(&q.host))
		return false;
	q.access.line = matcher_find(matcher, &q.host, NULL).ask_line;
	snprintf(q.access.text, sizeof(q.access.text), "connect to %s",
	    name_to_text(&q.host, text));
	return q.access.line != 0 && enqueue(&q);
}

static bool
on_access(const struct message *m)
{
	struct question q = { .access = *(
				  const struct msg_ask_access *)m->body };

	return MSG_TEXT_OK(q.access.text) && enqueue(&q);
}

static bool
on_stop(const struct message *m)
{
	prompt_end();
	exit(0);
}

static const struct chan_row from_monitor[] = {
	{ MSG_PEER, sizeof(struct msg_peer), PHASE_ANY, CHAN_FD,
	    role_take_peer },
	{ MSG_START, 0, PHASE_SETUP, CHAN_ONCE, role_on_start },
	{ MSG_TERMINAL, 0, PHASE_SETUP, CHAN_FD | CHAN_ONCE,
	    prompt_on_terminal },
	{ MSG_FREEZER, 0, PHASE_SETUP, CHAN_FD | CHAN_ONCE, prompt_on_freezer },
	{ MSG_STOP, 0, PHASE_ANY, CHAN_ONCE, on_stop },
	{ 0 },
};

static const struct chan_row from_dnsd[] = {
	{ MSG_ASK_HOST, sizeof(struct name), PHASE_RUN, 0, on_host },
	{ 0 },
};

static const struct chan_row from_supervisor[] = {
	{ MSG_ASK_ACCESS, sizeof(struct msg_ask_access), PHASE_RUN, 0,
	    on_access },
	{ 0 },
};

int
main(void)
{
	peers[ROLE_DNSD].table = from_dnsd;
	peers[ROLE_SUPERVISOR].table = from_supervisor;
	peers[ROLE_RESOLVER].table = role_no_messages;
	role_init(from_monitor, peers);
	confine(&(struct confinement){ .uid = ROLE_UID(ROLE_ASKD),
	    .jail = FD_JAIL,
	    .max_files = 32,
	    .max_memory = 16 << 20,
	    .permits = permits,
	    .npermits = nitems(permits) });
	matcher = matcher_new(self.plan);
	role_loop();
}
