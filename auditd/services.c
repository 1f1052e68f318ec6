#include "auditd/services.h"
#include "common/role.h"

#define WAITING_MAX 1024
#define TIMEOUT_MS  2000

/* A ring, indexed by the request's id. The probe answers in order. */
static struct waiting {
	struct refusal refusal;
	refusal_fn *then;
	uint64_t deadline;
} waiting[WAITING_MAX];

static uint64_t oldest, next;
static struct event *timer;

/*
 * A cache of the cgroups that are no system services. The attempts of a step
 * under sudo then wait for nothing, and keep their order among the job's
 * others.
 */
static uint32_t jobs_cgroups[1024];

static uint32_t *
cache_slot(uint32_t cgroup)
{
	return &jobs_cgroups[cgroup % nitems(jobs_cgroups)];
}

/* Returns the unit's number, or 0 if there is no room for another. */
static uint8_t
service_number(const char unit[SERVICE_NAME_MAX])
{
	size_t i = 0;

	while (
	    i < evidence->nservices && strcmp(evidence->services[i], unit) != 0)
		i++;
	if (i == SERVICES_MAX)
		return 0;
	memcpy(evidence->services[i], unit, SERVICE_NAME_MAX);
	evidence->nservices = MAX(evidence->nservices, i + 1);
	return i + 1;
}

const char *
services_name(uint8_t service)
{
	return evidence->services[service - 1];
}

static void
finish_oldest(uint8_t service)
{
	struct waiting w = waiting[oldest++ % WAITING_MAX];

	w.refusal.attempt.service = service;
	w.then(&w.refusal);
}

static void
on_timeout(int fd, short what, void *arg)
{
	uint64_t now = now_ms();

	while (oldest < next && waiting[oldest % WAITING_MAX].deadline <= now)
		finish_oldest(0);
	if (oldest < next)
		role_timer_set(timer,
		    waiting[oldest % WAITING_MAX].deadline - now);
}

static bool
ask_probe(const struct refusal *r)
{
	struct msg_find_service msg = { .id = next,
		.tuple = r->tuple,
		.cgroup = r->cgroup };

	if (self.plan->scope != SCOPE_MACHINE || next - oldest == WAITING_MAX ||
	    (r->cgroup == 0 ? !r->by_socket :
			      *cache_slot(r->cgroup) == r->cgroup))
		return false;
	return chan_offer(self.peers[ROLE_PROBE].chan, MSG_FIND_SERVICE, &msg,
	    sizeof(msg));
}

void
services_identify(struct refusal r, refusal_fn *then)
{
	if (!ask_probe(&r)) {
		then(&r);
		return;
	}
	waiting[next++ % WAITING_MAX] = (struct waiting){ r, then,
		now_ms() + TIMEOUT_MS };
	if (timer == NULL)
		timer = role_timer(on_timeout, NULL);
	role_timer_soon(timer, TIMEOUT_MS);
}

uint64_t
services_next(void)
{
	return next;
}

bool
services_are_done(uint64_t before)
{
	return oldest >= before;
}

void
services_flush(void)
{
	while (oldest < next)
		finish_oldest(0);
}

bool
services_on_answer(const struct message *m)
{
	const struct msg_service *msg = m->body;
	uint32_t cgroup = waiting[msg->id % WAITING_MAX].refusal.cgroup;

	if (msg->id >= next || !service_name_valid(msg->unit))
		return false;
	/* Earlier requests went to a probe that has died since. */
	while (oldest < msg->id)
		finish_oldest(0);
	if (oldest > msg->id)
		return true;
	if (msg->unit[0] == '\0')
		*cache_slot(cgroup) = cgroup;
	finish_oldest(msg->unit[0] != '\0' ? service_number(msg->unit) : 0);
	return true;
}
