/*
 * May this question be asked? The rules say, together with the wildcard
 * budgets and the aliases that earlier answers gave. dnsd and the resolver
 * each keep their own account, and neither takes the other's word.
 */
#ifndef COMMON_POLICY_ADMIT_H
#define COMMON_POLICY_ADMIT_H

#include "common/policy/match.h"

#define ALIASES_MAX 4096 /* past it, the oldest is forgotten */

enum verdict {
	VERDICT_ALLOWED,
	VERDICT_POLICY,	 /* no rule has the name */
	VERDICT_BUDGET,	 /* a pattern has, but its budget is spent */
	VERDICT_TYPE,	 /* the name is allowed, this type of question is not */
	VERDICT_STORAGE, /* a storage account, not asked for by the Worker */
	VERDICT_STORAGE_BUDGET, /* by the Worker, but one too many */
	/* The name check's, on a connection. */
	VERDICT_WRONG_NAME,  /* not allowed there, or not at that address */
	VERDICT_NO_NAME,     /* none, or none that all servers would agree on */
	VERDICT_CHECK_LIMIT, /* too long, too slow, or too many at once */
	VERDICTS,
};

struct question {
	struct name name;
	uint16_t type;
};

enum {
	TYPE_SVCB = 64,
	TYPE_HTTPS = 65,
};

int question_compare(const struct question *, const struct question *);
/* apt asks for _http._tcp.HOST before it asks for HOST. */
bool admit_is_apt_service(const struct name *);

/* The names that were charged to a budget. It outlives a restart. */
struct admit_state {
	uint32_t count;
	uint16_t spent[BUDGETS];
	struct name names[BUDGETS * WILDCARD_BUDGET_MAX];
};

/* What an answer to an allowed question may open, and until when. */
struct admission {
	struct ruleset rules;
	uint64_t expires;
};

struct admit;

struct admit *admit_new(const struct plan *, struct admit_state *);
struct matcher *admit_matcher(struct admit *);

/* Charges a budget if the question needs one. The last argument may be NULL. */
enum verdict admit_question(struct admit *, const struct question *,
    uint64_t now, struct admission *);
/* The same verdict, but nothing is charged. */
enum verdict admit_peek(struct admit *, const struct question *, uint64_t now);
/* Charges a gated name, which is then allowed. False if there is no room. */
bool admit_storage_account(struct admit *, const struct name *);
/*
 * Lets `alias` be asked for until `expires`, with the ports of `asked`. True
 * if that gives it ports which it may not have had.
 */
bool admit_alias(struct admit *, const struct name *asked,
    const struct name *alias, uint64_t now, uint64_t expires);

#endif
