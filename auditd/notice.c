#include "auditd/describe.h"
#include "auditd/notice.h"
#include "auditd/rows.h"
#include "common/role.h"

#define NOTICES_MAX 50
/* Long enough for a resolver to go through its search domains. */
#define GATHER_MS 50

static const struct attempt *told[NOTICES_MAX];
static size_t ntold, nseen;

static bool
was_told(const struct attempt *a)
{
	for (size_t i = 0; i < MIN(ntold, NOTICES_MAX); i++) {
		if (attempt_compare_row(told[i], a) == 0)
			return true;
	}
	return false;
}

static void
tell(const struct attempt *a)
{
	const char *verb = self.plan->mode == MODE_AUDIT ? "would block" :
							   "blocked";
	char text[NAME_TEXT_MAX], what[32] = "DNS query";
	char protocol[PROTOCOL_TEXT_MAX];
	struct msg_log msg = { 0 };

	if (a->activity != ACTIVITY_QUERY)
		snprintf(what, sizeof(what), a->number != 0 ? "%s %u" : "%s",
		    protocol_text(a->protocol, protocol), a->number);
	if (ntold < NOTICES_MAX) {
		told[ntold] = a;
		snprintf(msg.line, sizeof(msg.line), "%s %.900s (%s)", verb,
		    destination_text(a, text), what);
	} else {
		snprintf(msg.line, sizeof(msg.line),
		    "%s more than %d destinations; see the report", verb,
		    NOTICES_MAX);
	}
	ntold++;
	chan_send(self.monitor, MSG_NOTICE, &msg, sizeof(msg));
}

static void
on_gathered(int fd, short what, void *arg)
{
	while (nseen < evidence->nsightings && ntold <= NOTICES_MAX) {
		const struct attempt *a =
		    &rows_as_typed(&evidence->sightings[nseen++])->attempt;

		if (verdict_violates(a->verdict) && !was_told(a))
			tell(a);
	}
}

void
notice_news(void)
{
	static struct event *timer;

	if (nseen == evidence->nsightings || ntold > NOTICES_MAX)
		return;
	if (timer == NULL)
		timer = role_timer(on_gathered, NULL);
	role_timer_soon(timer, GATHER_MS);
}
