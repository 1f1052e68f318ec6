#ifndef DNSD_DNSD_H
#define DNSD_DNSD_H

#include "dnsd/wire.h"
#include "proto/probe.h"
#include "common/role.h"

struct connection;

/* The way back to a client. Over TCP only `client` is set. */
struct route {
	union sockaddress client;
	int fd;
	socklen_t client_len;
	/* The address that a wildcard socket was reached at. */
	size_t control_len;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(
	    sizeof(struct in6_pktinfo))];
};

struct request {
	struct query query;
	struct route route;
	struct connection *connection; /* NULL for UDP */
};

typedef void request_fn(const struct request *);

extern struct admit *admit;

/* udp.c */
void udp_listen(int fd);
void udp_reply(const struct request *, const struct reply *);

/* tcp.c */
#define CONNECTIONS_MAX 960

void tcp_listen(int fd);
void tcp_reply(struct connection *, const struct query *, const struct reply *);
/* While a request waits, its connection is kept, if only in name. */
void request_hold(const struct request *);
void request_release(const struct request *);

/* serve.c */
void serve(struct request *, const void *packet, size_t);
void serve_judged(const struct request *);
void serve_verdict(const struct request *, enum verdict, uint64_t now);
void request_reply(const struct request *, const struct reply *);
void request_refuse(const struct request *, int rcode);

/* ask.c */
extern const struct chan_row from_askd[];

/* True if the request is to wait for the user, and so is taken care of. */
bool ask_hold(const struct request *);

/* apt.c */
/* True if the request is apt's SRV question, and so is taken care of. */
bool apt_serve(const struct request *, uint64_t now);

/* storage.c */
/* Ends in serve_verdict(). */
void storage_serve(const struct request *, uint64_t now);
bool storage_on_vouch(const struct message *);

/* needed.c */
bool needed_any(void);
/* If there are any, this ends in role_ready(). */
void needed_resolve(void);

/* lookup.c */
enum progress {
	PROGRESS_ASKED,
	PROGRESS_FAILED,
	PROGRESS_NO_NAME,
	PROGRESS_FOUND,
};

/* Takes an exact name off the prefetch's hands, and may ask for it. */
enum progress lookup_progress(const struct question *, bool may_ask);
/* True if the request has to wait for the upstream. */
bool lookup_answer(const struct request *, uint64_t now);
/* Calls `then` once that other question has its answer, or has failed. */
void lookup_first(const struct question *, const struct request *,
    request_fn *then);
void lookup_prefetch(void);
void lookup_fail_pending(void);
void lookup_forget_all(void);
bool lookup_on_granted(const struct message *);
bool lookup_on_records(const struct message *);
bool lookup_on_result(const struct message *);

/* witness.c */
struct five_tuple request_tuple(const struct request *);
/* As request_refuse(), but perhaps only when the sender has been named. */
void witness_refuse(const struct request *, enum verdict, int rcode,
    uint64_t now);
/* These delay nothing: for audit mode, and for an allowed query. */
void witness_would_refuse(const struct request *, enum verdict, uint64_t now);
void witness_waiting(const struct request *, uint64_t now);

/* tally.c */
void tally_init(void);
void tally_query(const struct question *, enum verdict);
void tally_answer(const struct name *, const struct msg_answer *);
void tally_unresolved(const struct name *);
void tally_finish(void);

#endif
