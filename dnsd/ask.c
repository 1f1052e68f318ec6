#include <arpa/nameser.h>

#include "common/role.h"
#include "dnsd/ask.h"
#include "dnsd/policy.h"
#include "proto/ask.h"

static struct waiting {
	struct request request;
	request_fn *then;
} waiting[ASKED_MAX];
static size_t nwaiting;

static bool
waits_for(const struct waiting *w, const struct name *name)
{
	return name_compare(&w->request.query.question.name, name) == 0;
}

static bool
is_being_asked(const struct name *name)
{
	for (size_t i = 0; i < nwaiting; i++) {
		if (waits_for(&waiting[i], name))
			return true;
	}
	return false;
}

bool
ask_user(const struct request *r, request_fn *then)
{
	const struct question *q = &r->query.question;

	/* apt's SRV question is refused, and apt then asks for the host. */
	if (q->type == ns_t_srv ||
	    matcher_find(admit_matcher(admit), &q->name, NULL).ask_line == 0)
		return false;
	if (nwaiting == ASKED_MAX) {
		request_refuse(r, ns_r_servfail);
		return true;
	}
	if (!is_being_asked(&q->name))
		chan_send(self.peers[ROLE_ASKD].chan, MSG_ASK_HOST, &q->name,
		    sizeof(q->name));
	request_ref(r);
	waiting[nwaiting++] = (struct waiting){ *r, then };
	return true;
}

bool
ask_on_reply(const struct message *m)
{
	const struct msg_ask_host_reply *msg = m->body;
	size_t kept = 0;

	if (!name_valid(&msg->name))
		return false;
	matcher_set_reply(admit_matcher(admit), &msg->name, msg->approved);
	for (const struct waiting *w = waiting; w < &waiting[nwaiting]; w++) {
		if (!waits_for(w, &msg->name)) {
			waiting[kept++] = *w;
			continue;
		}
		w->then(&w->request);
		request_unref(&w->request);
	}
	nwaiting = kept;
	return true;
}
