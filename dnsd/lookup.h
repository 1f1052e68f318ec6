/*
 * The cache, with one entry for each question and server. An entry has the last
 * answer, and the requests that wait for a new one. Addresses enter it only
 * from fwd, which has granted them, and are served only for their TTL, which is
 * shorter than the grant.
 */
#ifndef DNSD_LOOKUP_H
#define DNSD_LOOKUP_H

#include "dnsd/request.h"

/*
 * Answers the request from the cache, or else once the resolver has. Returns
 * true if the request has to wait. The server is NULL for the upstreams.
 */
bool lookup_answer(const struct request *, const struct dns_server *,
    uint64_t now);
/* True while the upstreams are being asked this question. */
bool lookup_is_asked(const struct question *);
/* Returns when the upstreams last answered it, or 0. */
uint64_t lookup_answered(const struct question *);
/* Calls `then` with the request once the question is answered or has failed. */
void lookup_first(const struct question *, const struct request *,
    request_fn *then);

/* Ordered from the least progress to the most. */
enum progress {
	PROGRESS_ASKED,
	PROGRESS_FAILED,
	PROGRESS_NO_NAME,
	PROGRESS_FOUND,
};

/*
 * Returns the state of a question for an exact name, which lookup_prefetch()
 * then skips. With `may_ask`, it asks the resolver if there is no answer yet.
 */
enum progress lookup_progress(const struct question *, bool may_ask);
/* Begins or continues to fetch A and AAAA for each exact name in the plan. */
void lookup_prefetch(void);
/* Fails every look-up that is in progress with SERVFAIL. */
void lookup_fail_pending(void);
/* Makes every cached answer expire. */
void lookup_forget_all(void);

/* Allows the aliases in an answer for that name to be asked for. */
void lookup_learn_aliases(const struct name *, const struct msg_answer *);
/* The handlers for MSG_GRANTED, MSG_RECORDS, and MSG_RESULT or NOT_GRANTED. */
bool lookup_on_granted(const struct message *);
bool lookup_on_records(const struct message *);
bool lookup_on_result(const struct message *);

#endif
