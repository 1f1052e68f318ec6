#include <bsd/sys/queue.h>
#include <event2/event.h>
#include <stdlib.h>

#include "common/hold.h"
#include "common/role.h"

struct hold {
	TAILQ_ENTRY(hold) entry;
	uint64_t id;
	struct event *timer;
	hold_fn *done;
	void *arg;
};

static TAILQ_HEAD(, hold) holds = TAILQ_HEAD_INITIALIZER(holds);

static struct hold *
find(uint64_t id)
{
	struct hold *h;

	TAILQ_FOREACH(h, &holds, entry) {
		if (h->id == id)
			break;
	}
	return h;
}

static void
discard(struct hold *h)
{
	TAILQ_REMOVE(&holds, h, entry);
	event_free(h->timer);
	free(h);
}

static void
finish(struct hold *h)
{
	hold_fn *done = h->done;
	void *arg = h->arg;

	discard(h);
	done(arg);
}

static void
on_timeout(int fd, short what, void *arg)
{
	finish(arg);
}

uint64_t
hold_begin(hold_fn *done, void *arg)
{
	static uint64_t last_id;
	struct hold *h = xcalloc(1, sizeof(*h));

	*h = (struct hold){ .id = ++last_id,
		.timer = role_timer(on_timeout, h),
		.done = done,
		.arg = arg };
	TAILQ_INSERT_TAIL(&holds, h, entry);
	role_timer_set(h->timer, HOLD_MS);
	return h->id;
}

void
hold_release(uint64_t id)
{
	struct hold *h = find(id);

	if (h != NULL)
		finish(h);
}

void
hold_cancel(uint64_t id)
{
	struct hold *h = find(id);

	if (h != NULL)
		discard(h);
}

bool
hold_on_release(const struct message *m)
{
	const struct msg_release *msg = m->body;

	hold_release(msg->hold);
	return true;
}
