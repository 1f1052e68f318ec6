#include "auditd/denials.h"
#include "auditd/describe.h"
#include "common/policy/fence.h"
#include "common/role.h"

static const char *const reason_names[DENIAL_REASONS] = { "no_rule", "rule",
	"not_approved", "hidden" };

static bool
on_denial(const struct message *m)
{
	const struct msg_denial *msg = m->body;
	size_t i = 0;

	if (msg->denial.list >= LIST_HOST ||
	    msg->denial.reason >= DENIAL_REASONS ||
	    !MSG_TEXT_OK(msg->denial.target))
		return false;
	evidence->lost_denials += msg->lost;
	while (i < evidence->ndenials &&
	    memcmp(&evidence->denials[i].what, &msg->denial,
		sizeof(msg->denial)) != 0)
		i++;
	if (i == DENIALS_MAX) {
		evidence->lost_denials++;
		return true;
	}
	evidence->ndenials = MAX(evidence->ndenials, i + 1);
	evidence->denials[i].what = msg->denial;
	evidence->denials[i].count++;
	return true;
}

const struct chan_row from_supervisor[] = {
	{ MSG_DENIAL, sizeof(struct msg_denial), PHASE_RUN, 0, on_denial },
	{ 0 },
};

size_t
denials_violations(void)
{
	size_t count = 0;

	for (size_t i = 0; i < evidence->ndenials; i++)
		count += evidence->denials[i].what.reason != DENIAL_HIDDEN;
	return count;
}

json_t *
denials_describe(void)
{
	json_t *list = json_array();

	for (size_t i = 0; i < evidence->ndenials; i++) {
		const struct denial *d = &evidence->denials[i].what;
		json_t *row = json_object();

		put_text(row, "action", fence_list_names[d->list]);
		put(row, "target", escaped(d->target));
		put_text(row, "decision", decision_text(VERDICT_POLICY));
		put_text(row, "reason", reason_names[d->reason]);
		put_count(row, "line", d->line);
		put_count(row, "count", evidence->denials[i].count);
		json_array_append_new(list, row);
	}
	return list;
}
