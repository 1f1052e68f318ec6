/*
 * A channel is one end of a SOCK_SEQPACKET socketpair. A message is a 64-bit
 * type, a body of the one size that the type has, and at most one descriptor.
 * The receiver's table lists all that may arrive.
 */
#ifndef PROTO_CHAN_H
#define PROTO_CHAN_H

#include "common/util.h"

#define CHAN_BODY_MAX 8192

struct chan;
struct event_base;

struct message {
	const void *body; /* aligned for any of proto/'s structs */
	int fd;		  /* the handler's to keep or close; else -1 */
	void *arg;	  /* as given to chan_open() */
};

/* A channel starts in PHASE_SETUP, and its owner moves it on. */
enum phase {
	PHASE_SETUP = 1 << 0,
	PHASE_RUN = 1 << 1,
	PHASE_STOP = 1 << 2,
	PHASE_ANY = PHASE_SETUP | PHASE_RUN | PHASE_STOP,
};

enum {
	CHAN_FD = 1 << 0,   /* comes with a descriptor */
	CHAN_ONCE = 1 << 1, /* may come only once */
};

/* A table has at most 32 rows, and ends with a zeroed one. */
struct chan_row {
	uint32_t type;
	uint32_t size;
	uint8_t phases;
	uint8_t flags;
	/* Returns false if a field is out of range. */
	bool (*handle)(const struct message *);
};

/*
 * Called once, when the channel is of no more use: with a NULL fault if the
 * peer closed it, else with what the peer did wrong. It may call chan_close(),
 * which a handler may not.
 */
typedef void chan_down_fn(void *arg, const char *fault);

void chan_pair(int fds[2]);
struct chan *chan_open(struct event_base *, int fd, const struct chan_row *,
    chan_down_fn *, void *arg);
void chan_close(struct chan *);
void chan_set_phase(struct chan *, enum phase);

/*
 * Sending never blocks, and sending on a NULL channel does nothing. What the
 * socket does not take is queued; past a limit, that is the peer's fault.
 */
void chan_send(struct chan *, uint32_t type, const void *body, size_t);
/* Takes the descriptor over. */
void chan_send_fd(struct chan *, uint32_t type, const void *body, size_t,
    int fd);
/* The same, but the descriptor stays ours. */
void chan_send_copy(struct chan *, uint32_t type, const void *body, size_t,
    int fd);
/* Sends only if the socket takes the message now. */
bool chan_offer(struct chan *, uint32_t type, const void *body, size_t);

/* Handles what has arrived, now. False if the channel went down. */
bool chan_drain(struct chan *);
/* The same, after waiting for something to arrive. */
bool chan_wait(struct chan *);
/* Waits until the queue is empty. For a role that is about to exit. */
void chan_flush(struct chan *);

#endif
