#ifndef FLOWD_FLOWD_H
#define FLOWD_FLOWD_H

#include <linux/netlink.h>

#include "flowd/head.h"
#include "proto/flow.h"
#include "common/role.h"

/* A TCP segment that the kernel has shown us. */
struct segment {
	struct five_tuple tuple; /* the client is the source, even in a reply */
	struct cursor payload;
	uint32_t packet; /* its id in the queue */
	uint32_t seq;
	uint32_t ack;
	uint8_t flags;
	bool waits; /* for a ruling; else it has gone on */
	bool reply;
	bool unlisted; /* in audit mode: nothing opens its address */
};

/* segment.c */
/* False if the message has none. `waits` and `packet` are set anyway. */
bool segment_read(const struct nlmsghdr *, struct segment *);

/* flow.c */
void flows_init(void);
void flows_take(const struct segment *);
void flows_forget(void);

/* judge.c */
bool judge_on_bindings(const struct message *);
/* `name` gets the name to report, or is zeroed. */
enum verdict judge(const struct segment *, enum head_status,
    const struct head *, struct name *name);

/* tell.c: fwd hears nothing until tell_flush(). */
void tell_init(void);
void tell_fate(const struct segment *, enum queue_action, enum flow_mark);
void tell_steps(const struct five_tuple *, enum flow_mark);
void tell_flush(void);
void tell_allowed(const struct name *, uint16_t port);
/* False if auditd is not listening. */
bool tell_seen(const struct msg_flow_seen *);
void tell_finish(void);

#endif
