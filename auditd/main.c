/*
 * picket-auditd counts what was tried, and writes the evidence into files that
 * the monitor hands it. No other role ever waits for it.
 */
#include <arpa/nameser.h>
#include <bsd/stdlib.h>
#include <errno.h>
#include <event2/event.h>
#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

#include "auditd/accounts.h"
#include "auditd/actors.h"
#include "auditd/book.h"
#include "auditd/denials.h"
#include "auditd/evidence.h"
#include "auditd/flowlog.h"
#include "auditd/flows.h"
#include "auditd/nflog.h"
#include "auditd/notice.h"
#include "auditd/report.h"
#include "auditd/usage.h"
#include "auditd/trace.h"
#include "common/confine.h"
#include "proto/role.h"
#include "proto/storage.h"

/* A machine's report is rewritten this soon after news, and without any. */
#define NEWS_MS	     50
#define HEARTBEAT_MS 2000
/* It may take only this part of our time, however large it gets. */
#define WRITING_SHARE 20
/* Datagrams read in a row, before the loop's other work has a turn. */
#define TURN_MAX 4096

static const struct permit permits[] = {
	/* The kernel's samples. */
	PERMIT(recvfrom),
	/* The files that the monitor opened. */
	PERMIT(ftruncate),
	PERMIT(lseek),
	PERMIT(read),
	PERMIT(write),
	PERMIT(writev),
};

static struct peer peers[ROLES];
static struct event *news, *heartbeat, *bell, *bell_rest;
static int packet_log = -1, blank = -1;
static bool report_due, stopping;
static uint64_t writing_ms, asked_until;

static void
note_news(void)
{
	if (self.plan->scope == SCOPE_COMMAND)
		notice_news();
	else if (evidence->ready)
		role_timer_soon(news, MAX(NEWS_MS, WRITING_SHARE * writing_ms));
}

static void
count_datagram(struct cursor datagram)
{
	while (cursor_left(&datagram) > 0) {
		struct sample sample;
		enum nflog_status status = nflog_read(&datagram, &sample);

		if (status == NFLOG_MALFORMED) {
			evidence->unparsed_samples++;
			return;
		}
		if (status == NFLOG_SAMPLE)
			flows_sample(&sample);
		if (status != NFLOG_OTHER)
			usage_note(&sample.destination, sample.protocol,
			    sample.port, status == NFLOG_PASSED);
	}
}

static void
on_samples(int fd, short what, void *arg)
{
	static uint8_t datagram[65536];

	/* The names behind these addresses may still be on their way. */
	chan_drain(peers[ROLE_DNSD].chan);
	for (size_t i = 0; i < TURN_MAX; i++) {
		ssize_t n = recv(fd, datagram, sizeof(datagram), MSG_DONTWAIT);

		/* What ENOBUFS lost shows against the kernel's count. */
		if (n == -1 && errno != ENOBUFS)
			break;
		evidence->usage_is_partial |= n == -1;
		count_datagram(cursor_over(datagram, MAX(n, 0)));
	}
}

static void
write_if_due(void)
{
	uint64_t start = now_ms();

	if (!report_due || blank == -1 || !evidence->ready)
		return;
	on_samples(packet_log, 0, NULL);
	/* A report that was asked for may be the last that anyone reads. */
	if (stopping || start < asked_until)
		flows_finish();
	report_due = false;
	if (report_write(blank)) {
		close(blank);
		blank = -1;
		chan_send(self.monitor, MSG_WRITTEN, NULL, 0);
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

/* The report follows fwd's answer, so a heartbeat speaks for fwd too. */
static void
on_report_time(int fd, short what, void *arg)
{
	if (peers[ROLE_FWD].chan != NULL) {
		chan_send(peers[ROLE_FWD].chan, MSG_COUNTERS_WANTED, NULL, 0);
		role_timer_set(heartbeat, HEARTBEAT_MS);
	} else {
		report_due = true;
		write_if_due();
	}
}

static bool
on_counters(const struct message *m)
{
	evidence->counters = *(const struct msg_counters *)m->body;
	if (self.plan->scope == SCOPE_MACHINE && !stopping) {
		report_due = true;
		write_if_due();
	}
	return true;
}

/* Nobody could list every address that a job may look up in reverse. */
static bool
is_reverse(const struct question *q)
{
	static const struct name ipv4 = { 14, "\7in-addr\4arpa" };
	static const struct name ipv6 = { 10, "\3ip6\4arpa" };
	struct name head;

	return q->type == ns_t_ptr &&
	    (name_head(&q->name, &ipv4, &head) ||
		name_head(&q->name, &ipv6, &head));
}

static void
count_query(const struct query_count *q)
{
	struct attempt attempt = { .name = q->question.name,
		.verdict = q->verdict,
		.number = q->question.type };

	if (q->verdict == VERDICT_POLICY && is_reverse(&q->question))
		attempt.verdict = VERDICT_TYPE;
	/* apt's SRV question is no destination of its own. */
	if (q->verdict == VERDICT_ALLOWED &&
	    !usage_match(&attempt.name, NULL).service)
		attempt.name = usage_subject(&attempt);
	if ((attempt.number == ns_t_a || attempt.number == ns_t_aaaa) &&
	    (q->verdict == VERDICT_ALLOWED || self.plan->mode == MODE_AUDIT))
		book_note_query(&attempt.name, q->verdict == VERDICT_ALLOWED);
	evidence->queries[q->verdict] += q->count;
	if (evidence_count(&attempt, q->count) == NULL)
		evidence->unretained[q->verdict] += q->count;
}

static bool
on_queries(const struct message *m)
{
	const struct msg_queries *msg = m->body;

	if (msg->count > nitems(msg->queries))
		return false;
	for (size_t v = 0; v < VERDICTS; v++) {
		evidence->queries[v] += msg->unretained[v];
		evidence->unretained[v] += msg->unretained[v];
	}
	for (size_t i = 0; i < msg->count; i++) {
		const struct query_count *q = &msg->queries[i];

		if (q->verdict >= VERDICTS || !name_valid(&q->question.name))
			return false;
		count_query(q);
	}
	note_news();
	return true;
}

static bool
on_resolved(const struct message *m)
{
	const struct msg_resolved *msg = m->body;

	if (msg->count > nitems(msg->names))
		return false;
	for (const struct resolved *r = msg->names; r < &msg->names[msg->count];
	     r++) {
		if (r->count > nitems(r->addresses) || !name_valid(&r->name) ||
		    (r->family != AF_INET && r->family != AF_INET6))
			return false;
		for (size_t i = 0; i < r->count; i++) {
			struct address address = address_from_bytes(r->family,
			    r->addresses[i]);

			book_note(&address, &r->name);
		}
	}
	return true;
}

static bool
on_unresolved(const struct message *m)
{
	if (!name_valid(m->body))
		return false;
	evidence_add_unresolved(m->body);
	note_news();
	return true;
}

static bool
on_finding(const struct message *m)
{
	const struct msg_finding *msg = m->body;

	if (!finding_valid(msg))
		return false;
	evidence_add_finding(msg);
	if (strcmp(msg->code, "dnsd_died") == 0)
		evidence->dnsd_died = true;
	note_news();
	return true;
}

static bool
on_fact(const struct message *m)
{
	const struct msg_fact *msg = m->body;

	if (msg->list >= FACT_LISTS || !MSG_TEXT_OK(msg->text))
		return false;
	evidence_add_fact(msg);
	return true;
}

static bool
on_controls(const struct message *m)
{
	const struct msg_controls *msg = m->body;

	if (msg->sudo >= ACCESS_STATES || msg->containers >= ACCESS_STATES)
		return false;
	evidence->controls = *msg;
	evidence->ready = true;
	if (self.plan->scope == SCOPE_MACHINE)
		on_report_time(-1, 0, NULL);
	return true;
}

static bool
on_packet_log(const struct message *m)
{
	role_watch_once(&packet_log, m->fd, on_samples);
	return true;
}

static bool
on_flow_log(const struct message *m)
{
	flowlog_open(m->fd);
	return true;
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
	chan_offer(peers[ROLE_PROBE].chan, MSG_LOOK, NULL, 0);
	note_news();
}

static void
on_bell_rested(int fd, short what, void *arg)
{
	event_add(bell, NULL);
}

static bool
on_bell(const struct message *m)
{
	bell = role_watch(m->fd, on_ring, NULL);
	bell_rest = role_timer(on_bell_rested, NULL);
	return true;
}

static bool
on_blank(const struct message *m)
{
	if (blank != -1)
		return false;
	blank = m->fd;
	write_if_due();
	return true;
}

static bool
on_start(const struct message *m)
{
	role_ready();
	return true;
}

/* The others have exited, so their channels hold all that they had to say. */
static bool
on_stop(const struct message *m)
{
	stopping = true;
	for (size_t i = 0; i < ROLES; i++)
		chan_drain(peers[i].chan);
	if (!evidence->ready)
		role_exit();
	report_due = true;
	write_if_due();
	return true;
}

static const struct chan_row from_monitor[] = {
	{ MSG_PEER, sizeof(struct msg_peer), PHASE_ANY, CHAN_FD,
	    role_take_peer },
	{ MSG_FLOW_LOG, 0, PHASE_SETUP, CHAN_FD | CHAN_ONCE, on_flow_log },
	{ MSG_BELL, 0, PHASE_SETUP, CHAN_FD | CHAN_ONCE, on_bell },
	{ MSG_BLANK, 0, PHASE_ANY, CHAN_FD, on_blank },
	{ MSG_START, 0, PHASE_SETUP, CHAN_ONCE, on_start },
	{ MSG_CONTROLS, sizeof(struct msg_controls), PHASE_RUN, CHAN_ONCE,
	    on_controls },
	{ MSG_FINDING, sizeof(struct msg_finding), PHASE_RUN, 0, on_finding },
	{ MSG_FACT, sizeof(struct msg_fact), PHASE_RUN, 0, on_fact },
	{ MSG_STOP, 0, PHASE_RUN, CHAN_ONCE, on_stop },
	{ 0 },
};

static const struct chan_row from_dnsd[] = {
	{ MSG_QUERIES, sizeof(struct msg_queries), PHASE_RUN, 0, on_queries },
	{ MSG_RESOLVED, sizeof(struct msg_resolved), PHASE_RUN, 0,
	    on_resolved },
	{ MSG_UNRESOLVED, sizeof(struct name), PHASE_RUN, 0, on_unresolved },
	{ MSG_QUERY_SEEN, sizeof(struct msg_query_seen), PHASE_RUN, 0,
	    trace_on_query },
	{ MSG_VOUCHED, sizeof(struct msg_vouch), PHASE_RUN, 0,
	    accounts_on_vouched },
	{ 0 },
};

static const struct chan_row from_fwd[] = {
	{ MSG_PACKET_LOG, 0, PHASE_RUN, CHAN_FD | CHAN_ONCE, on_packet_log },
	{ MSG_COUNTERS, sizeof(struct msg_counters), PHASE_RUN, 0,
	    on_counters },
	{ MSG_PACKET_HELD, sizeof(struct msg_packet_held), PHASE_RUN, 0,
	    trace_on_packet },
	{ MSG_FACT, sizeof(struct msg_fact), PHASE_RUN, 0, on_fact },
	{ 0 },
};

int
main(void)
{
	peers[ROLE_DNSD].table = from_dnsd;
	peers[ROLE_FWD].table = from_fwd;
	peers[ROLE_WARDEN].table = from_warden;
	role_init(from_monitor, peers);
	evidence_open();
	actors_open();
	trace_init(note_news);
	flows_init(note_news);
	/* Left to itself, jansson would look for /dev/urandom. */
	json_object_seed(arc4random() | 1);
	confine(&(struct confinement){ .uid = ROLE_UID(ROLE_AUDITD),
	    .jail = FD_JAIL,
	    .max_files = 32,
	    .max_memory = 128 << 20,
	    .permits = permits,
	    .npermits = nitems(permits) });
	news = role_timer(on_report_time, NULL);
	heartbeat = role_timer(on_report_time, NULL);
	role_loop();
}
