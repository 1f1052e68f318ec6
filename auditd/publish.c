#include <errno.h>
#include <event2/event.h>
#include <unistd.h>

#include "auditd/flows.h"
#include "auditd/notice.h"
#include "auditd/publish.h"
#include "auditd/report.h"
#include "auditd/samples.h"
#include "common/role.h"

/* A machine's report is rewritten this soon after news, and without any. */
#define NEWS_MS	     50
#define HEARTBEAT_MS 2000
/* It may take only this part of our time, however large it gets. */
#define WRITING_SHARE 20

static struct event *news, *heartbeat, *batch_end, *bell, *bell_rest;
static int blank = -1;
static bool report_due, stopping;
static uint64_t writing_ms, asked_until;

void
publish_news(void)
{
	if (self.plan->scope == SCOPE_COMMAND)
		notice_news();
	else if (evidence->ready)
		role_timer_soon(news, MAX(NEWS_MS, WRITING_SHARE * writing_ms));
}

static void
write_if_due(void)
{
	uint64_t start = now_ms();

	if (!report_due || blank == -1 || !evidence->ready)
		return;
	samples_drain();
	/* A report that was asked for may be the last that anyone reads. */
	if (stopping || start < asked_until)
		flows_finish();
	report_due = false;
	if (report_write(blank)) {
		close(blank);
		blank = -1;
		chan_send(self.monitor, MSG_REPORT_WRITTEN, NULL, 0);
	} else {
		finding_send(self.monitor, true, CONTROL_NONE,
		    "evidence_write_failed", "the report: %s", strerror(errno));
	}
	writing_ms = now_ms() - start;
	if (stopping)
		role_exit();
	role_timer_set(heartbeat,
	    MAX(HEARTBEAT_MS, WRITING_SHARE * writing_ms));
}

static void
on_due(int fd, short what, void *arg)
{
	report_due = true;
	write_if_due();
}

/* The report follows fwd's answer, so a heartbeat speaks for fwd too. */
static void
on_report_time(int fd, short what, void *arg)
{
	if (self.peers[ROLE_FWD].chan != NULL) {
		chan_send(self.peers[ROLE_FWD].chan, MSG_COUNTERS_WANTED, NULL,
		    0);
		role_timer_set(heartbeat, HEARTBEAT_MS);
	} else {
		on_due(-1, 0, NULL);
	}
}

bool
publish_on_counters(const struct message *m)
{
	evidence->counters = *(const struct msg_counters *)m->body;
	if (self.plan->scope != SCOPE_MACHINE || stopping)
		return true;
	samples_drain();
	/* Else samples that the kernel still holds would be called lost. */
	if (evidence->counters.refused > evidence->samples)
		role_timer_soon(batch_end, SAMPLES_BATCH_MS);
	else
		on_due(-1, 0, NULL);
	return true;
}

void
publish_first(void)
{
	if (self.plan->scope == SCOPE_MACHINE)
		on_report_time(-1, 0, NULL);
}

/* Anyone may ring, so we listen again only after a pause. */
static void
on_ring(int fd, short what, void *arg)
{
	static char unread[65536];

	event_del(bell);
	role_timer_set(bell_rest, NEWS_MS);
	if (read(fd, unread, sizeof(unread)) <= 0)
		return;
	asked_until = now_ms() +
	    MAX(HEARTBEAT_MS, 2 * WRITING_SHARE * writing_ms);
	chan_offer(self.peers[ROLE_PROBE].chan, MSG_CHECK_DRIFT, NULL, 0);
	publish_news();
}

static void
on_bell_rested(int fd, short what, void *arg)
{
	event_add(bell, NULL);
}

bool
publish_on_bell(const struct message *m)
{
	bell = role_watch(m->fd, on_ring, NULL);
	bell_rest = role_timer(on_bell_rested, NULL);
	return true;
}

bool
publish_on_blank(const struct message *m)
{
	if (blank != -1)
		return false;
	blank = m->fd;
	write_if_due();
	return true;
}

/* The others have exited, so their channels hold all that they had to say. */
bool
publish_on_stop(const struct message *m)
{
	stopping = true;
	for (size_t i = 0; i < ROLES; i++)
		chan_drain(self.peers[i].chan);
	if (!evidence->ready)
		role_exit();
	on_due(-1, 0, NULL);
	return true;
}

void
publish_init(void)
{
	news = role_timer(on_report_time, NULL);
	heartbeat = role_timer(on_report_time, NULL);
	batch_end = role_timer(on_due, NULL);
}
