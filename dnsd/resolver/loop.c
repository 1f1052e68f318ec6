#include <sys/time.h>

#include <event2/event.h>
#include <event2/event_struct.h>
#include <stdlib.h>
#include <unbound-event.h>

#include "dnsd/resolver/loop.h"
#include "common/role.h"

_Static_assert(UB_EV_TIMEOUT == EV_TIMEOUT && UB_EV_READ == EV_READ &&
	UB_EV_WRITE == EV_WRITE && UB_EV_PERSIST == EV_PERSIST,
    "libunbound's event bits are not libevent's");

struct watch {
	struct ub_event head;
	int fd;
	short bits;
	event_fn *fn;
	void *arg;
	struct event event;
	struct event read_later;
};

static void (*before_read)(int);

static struct watch *
watch_of(struct ub_event *head)
{
	return (struct watch *)head;
}

static void
tell_unbound(int fd, short what, void *arg)
{
	struct watch *w = arg;

	w->fn(w->fd, what, w->arg);
}

/* Clients wait for what we see, so this turn's other sockets come first. */
static void
on_event(int fd, short what, void *arg)
{
	struct watch *w = arg;

	if (what & EV_READ) {
		before_read(fd);
		event_active(&w->read_later, what, 0);
	} else {
		tell_unbound(fd, what, w);
	}
}

static void
add_bits(struct ub_event *head, short bits)
{
	watch_of(head)->bits |= bits;
}

static void
del_bits(struct ub_event *head, short bits)
{
	watch_of(head)->bits &= ~bits;
}

static void
set_fd(struct ub_event *head, int fd)
{
	watch_of(head)->fd = fd;
}

static int
del(struct ub_event *head)
{
	struct watch *w = watch_of(head);

	event_del(&w->read_later);
	return event_initialized(&w->event) ? event_del(&w->event) : 0;
}

static int
add(struct ub_event *head, struct timeval *timeout)
{
	struct watch *w = watch_of(head);

	if (del(head) == -1 ||
	    event_assign(&w->event, self.base, w->fd, w->bits, on_event, w) ==
		-1)
		return -1;
	return event_add(&w->event, timeout);
}

static int
add_timer(struct ub_event *head, struct ub_event_base *base, event_fn *fn,
    void *arg, struct timeval *timeout)
{
	watch_of(head)->fn = fn;
	watch_of(head)->arg = arg;
	return add(head, timeout);
}

static void
free_watch(struct ub_event *head)
{
	del(head);
	free(head);
}

static struct ub_event *
new_watch(struct ub_event_base *base, int fd, short bits, event_fn *fn,
    void *arg)
{
	static struct ub_event_vmt methods = { .add_bits = add_bits,
		.del_bits = del_bits,
		.set_fd = set_fd,
		.free = free_watch,
		.add = add,
		.del = del,
		.add_timer = add_timer,
		.del_timer = del };
	struct watch *w = xcalloc(1, sizeof(*w));

	*w = (struct watch){ .head = { UB_EVENT_MAGIC, &methods },
		.fd = fd,
		.bits = bits,
		.fn = fn,
		.arg = arg };
	event_assign(&w->read_later, self.base, -1, 0, tell_unbound, w);
	return &w->head;
}

struct ub_event_base *
loop_for_unbound(void (*hook)(int))
{
	/* The other methods serve only the daemon, or Windows. */
	static struct ub_event_base_vmt methods = { .new_event = new_watch };
	static struct ub_event_base base = { UB_EVENT_MAGIC, &methods };

	before_read = hook;
	return &base;
}

/*
 * libunbound forgets a server's timeouts by this clock. Were it the wall clock,
 * a step back would let them pile up until the server counted as dead.
 */
int
gettimeofday(struct timeval *now, void *zone)
{
	*now = ms_to_timeval(now_ms());
	return 0;
}
