/*
 * The connections that flowd knows, and the memory that they use. Forgetting a
 * connection is always safe, because its next bytes are then answered with a
 * reset. So a connection that may be alive has no deadline, and when room is
 * short, the table evicts those that are least likely to be missed.
 */
#ifndef FLOWD_FLOW_TABLE_H
#define FLOWD_FLOW_TABLE_H

#include <bsd/sys/queue.h>

#include "common/tree.h"
#include "flowd/segment.h"
#include "flowd/stream.h"

/* A client has to wait if its unacknowledged pieces take more memory. */
#define CHECKED_MAX (1 << 20)

/* How far the check of a connection has come. */
enum stage {
	STAGE_READING, /* the head is incomplete, or has not begun */
	STAGE_ALLOWED, /* allowed, but the server may not have the head yet */
	STAGE_OPEN,    /* the server has acknowledged the head */
	STAGE_HELD,    /* the reset is held until the process is found */
	STAGE_REFUSED, /* each further segment gets a reset */
};

/* Each connection is on one LRU list. They are in the order of eviction. */
enum lru {
	LRU_MARKED,  /* open, so only packets that were queued earlier come */
	LRU_RESET,   /* refused, or reset by either end */
	LRU_CLOSING, /* either end has sent a FIN */
	LRU_OPEN,    /* open, but its conntrack entry may lack the mark */
	LRU_ACKED,   /* open, and waiting for its mark */
	LRU_SYN,     /* the server has not answered */
	LRU_SILENT,  /* the client has sent no data */
	LRU_HEAD,    /* it has a head, or a part of one */
	LRU_GAP,     /* it also has segments that came out of order */
	LRU_HELD,    /* never evicted */
	LRUS,
};

struct buffered {
	TAILQ_ENTRY(buffered) entry;
	struct segment segment;
	uint8_t bytes[];
};

/* A piece that was checked, and that the server has not acknowledged. */
struct checked {
	TAILQ_ENTRY(checked) entry;
	int64_t offset;
	size_t size;
	uint8_t bytes[];
};

/* Offsets into a connection's stream count from `start`. */
struct flow {
	struct five_tuple tuple;
	RB_ENTRY(flow) node;
	TAILQ_ENTRY(flow) entry;
	TAILQ_HEAD(, buffered) buffered;
	TAILQ_HEAD(, checked) checked;
	enum stage stage;
	enum lru lru;
	uint64_t since; /* when it was put on that list */
	uint64_t hold;	/* for MSG_RELEASE */
	uint8_t *head;
	size_t size;
	size_t room; /* the bytes allocated for `head` */
	size_t nbuffered;
	size_t nchecked; /* the bytes allocated for `checked` */
	int64_t base;	 /* the offset of `head` */
	int64_t acked;
	uint64_t served;     /* the bytes that the server has sent */
	uint32_t server_end; /* the sequence number that follows them */
	int64_t sent;	     /* the end of what may have reached the server */
	int64_t marked_ack;  /* see accept_segment() */
	uint32_t start;
	enum head_tail tail;
	bool syn_acked;	   /* the server has acknowledged `start` */
	bool syn_had_data; /* a SYN with data was accepted */
	bool closing;	   /* either end has sent a FIN */

	/* The rest is for follow.c. */
	bool is_followed;
	bool is_inside_piece;
	bool is_asking;	       /* its segments wait for dnsd's verdict */
	bool target_is_listed; /* by its address, so it has no name check */
	uint16_t proxied_port; /* of the last target, or 0 if there was none */
	struct stream stream;
	struct target judged; /* the host that it named last */
	enum verdict verdict; /* on that; VERDICTS if dnsd has not given it */
};

void flow_table_init(void);
struct flow *flow_find(const struct five_tuple *);
/* Adds a connection to LRU_SYN, and evicts another if need be. */
struct flow *flow_create(const struct five_tuple *, uint32_t start);
/* Makes the connection the newest of a list. */
void flow_touch(struct flow *, enum lru);
/* Appends to the head, up to HEAD_MAX. It may evict other connections. */
void flow_append(struct flow *, struct cursor);
/* Moves `base` past these bytes, and keeps them. It may evict others too. */
void flow_advance(struct flow *, struct cursor);
/* Notes the server's acknowledgement, and frees the pieces before it. */
void flow_acknowledge(struct flow *, int64_t offset);
/* Keeps a copy, in sequence order. Returns false if the buffer is full. */
bool flow_buffer(struct flow *, const struct segment *);
/* Removes the first buffered segment, which the caller must free. */
struct buffered *flow_unbuffer(struct flow *);
/* Frees the head, ends any hold, and answers buffered segments with a reset. */
void flow_clear(struct flow *);
void flow_discard(struct flow *);
void flow_discard_all(void);

#endif
