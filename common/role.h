/*
 * What every role has in common. A role is a child of the monitor with one job.
 * It runs an event loop, and has a channel to the monitor and one to each role
 * that it works with, its peers.
 */
#ifndef COMMON_ROLE_H
#define COMMON_ROLE_H

#include "common/policy/plan.h"
#include "proto/msg.h"

/* A channel to another role. `chan` is NULL while that role is down. */
struct peer {
	const struct chan_row *table;
	void (*up)(void);   /* optional */
	void (*down)(void); /* optional */
	struct chan *chan;
};

/* The dispatch table for a peer that may send nothing. */
extern const struct chan_row role_no_messages[];
extern const char *const role_names[ROLES];

/* The running role, as role_init() has set it up. */
extern struct self {
	struct event_base *base;
	struct chan *monitor;
	const struct plan *plan;
	struct peer *peers;
} self;

/*
 * Maps the plan, makes the event loop, opens the channel to the monitor, and
 * sends the log there. `peers` is NULL, or an array with an element for each
 * role. The role exits when the monitor's channel closes.
 */
void role_init(const struct chan_row *from_monitor, struct peer *peers);
/*
 * Maps the role's persistent state. It is zero at the first start, and keeps
 * its contents when the monitor restarts the role.
 */
void *role_state(size_t);
/* The handler for MSG_PEER. */
bool role_take_peer(const struct message *);
/* Sends MSG_READY, and moves the monitor's channel to PHASE_RUN. */
void role_ready(void);
/* Handlers for a role with nothing more to do at MSG_START or MSG_STOP. */
bool role_on_start(const struct message *);
bool role_on_stop(const struct message *);
_Noreturn void role_loop(void);
/* Exits once all that is queued has been sent. */
_Noreturn void role_exit(void);

/* Timers and descriptor events on the role's loop. Failure is fatal. */
struct event;
typedef void event_fn(int fd, short what, void *arg);

struct event *role_timer(event_fn *, void *arg);
void role_timer_set(struct event *, uint64_t ms);
/* As role_timer_set(), but leaves a timer that is already set alone. */
void role_timer_soon(struct event *, uint64_t ms);
struct event *role_watch(int fd, event_fn *, void *arg);
/*
 * Watches the descriptor and stores it in `*kept`, unless that is no longer -1:
 * a peer that has restarted sends the same socket again, and the copy is
 * closed.
 */
void role_watch_once(int *kept, int fd, event_fn *);

#endif
