/* Queries that wait until the user has said yes or no to their name. */
#include <arpa/nameser.h>

#include "dnsd/dnsd.h"
#include "proto/ask.h"

static struct request held[ASKED_MAX];
static size_t nheld;

static bool
is_held(const struct name *name)
{
	for (size_t i = 0; i < nheld; i++) {
		if (name_compare(&held[i].query.question.name, name) == 0)
			return true;
	}
	return false;
}

bool
ask_hold(const struct request *r)
{
	const struct question *q = &r->query.question;

	/* apt's SRV question is refused, and it goes on to the host's own. */
	if (q->type == ns_t_srv ||
	    matcher_find(admit_matcher(admit), &q->name, NULL).ask_line == 0)
		return false;
	if (nheld == ASKED_MAX) {
		request_refuse(r, ns_r_servfail);
		return true;
	}
	if (!is_held(&q->name))
		chan_send(self.peers[ROLE_ASKD].chan, MSG_ASK_HOST, &q->name,
		    sizeof(q->name));
	request_hold(r);
	held[nheld++] = *r;
	return true;
}

static bool
on_settled(const struct message *m)
{
	const struct msg_ask_host_reply *msg = m->body;
	size_t kept = 0;

	if (!name_valid(&msg->name))
		return false;
	matcher_set_reply(admit_matcher(admit), &msg->name, msg->approved);
	for (const struct request *r = held; r < &held[nheld]; r++) {
		if (name_compare(&r->query.question.name, &msg->name) != 0) {
			held[kept++] = *r;
			continue;
		}
		serve_judged(r);
		request_release(r);
	}
	nheld = kept;
	return true;
}

const struct chan_row from_askd[] = {
	{ MSG_ASK_HOST_REPLY, sizeof(struct msg_ask_host_reply), PHASE_RUN, 0,
	    on_settled },
	{ 0 },
};
