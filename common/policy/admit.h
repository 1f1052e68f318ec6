/*
 * Admission control for DNS questions. A question is checked against the rules,
 * the wildcard budgets, and the aliases (CNAME targets) from earlier answers.
 * dnsd and the resolver each keep their own copy of this state, so that neither
 * has to trust the other.
 */
#ifndef COMMON_POLICY_ADMIT_H
#define COMMON_POLICY_ADMIT_H

#include "common/policy/match.h"

#define ALIASES_MAX 4096 /* beyond this, the oldest alias is evicted */

enum verdict {
	VERDICT_ALLOWED,
	VERDICT_POLICY,	 /* no rule matches the name */
	VERDICT_BUDGET,	 /* a pattern matches, but its budget is spent */
	VERDICT_TYPE,	 /* the name is allowed, this type of question is not */
	VERDICT_STORAGE, /* a storage account, not asked for by the Worker */
	VERDICT_STORAGE_BUDGET, /* the Worker asked for one too many */
	/* The rest come from the SNI and Host check of a connection. */
	VERDICT_WRONG_NAME,  /* not allowed there, or not at that address */
	VERDICT_NO_NAME,     /* none, or none that all servers would agree on */
	VERDICT_CHECK_LIMIT, /* its head is too long */
	VERDICT_UNCLEAR,     /* a proxy could take it for any destination */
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
/*
 * Returns true for _http._tcp.HOST and _https._tcp.HOST, whose SRV records apt
 * asks for before it looks up HOST.
 */
bool admit_is_apt_service(const struct name *);

/*
 * The names that were charged to a budget. The caller keeps this in persistent
 * state, so that a restart does not refill the budgets.
 */
struct admit_state {
	uint32_t count;
	uint16_t spent[BUDGETS];
	struct name names[BUDGETS * WILDCARD_BUDGET_MAX];
};

/* The rules whose ports an answer may open, and the time until which it may. */
struct admission {
	struct ruleset rules;
	uint64_t expires;
};

struct admit;

struct admit *admit_new(const struct plan *, struct admit_state *);
struct matcher *admit_matcher(struct admit *);

/*
 * Decides on a question, and charges a wildcard budget if the name needs one.
 * The last argument may be NULL.
 */
enum verdict admit_question(struct admit *, const struct question *,
    uint64_t now, struct admission *);
/* Returns what admit_question() would, but charges no budget. */
enum verdict admit_peek(struct admit *, const struct question *, uint64_t now);
/*
 * Charges a storage account's name to its budget, which makes it an allowed
 * name. Returns false if the budget is spent.
 */
bool admit_storage_account(struct admit *, const struct name *);
/*
 * Notes that the name does not exist. If the user listed it exactly, it is then
 * taken for a short name, and is allowed under each search domain.
 */
void admit_missing(struct admit *, const struct name *, uint64_t now);
/*
 * Allows questions for `alias` until `expires`, with the ports of `asked`.
 * Returns true if the alias may have gained ports by that.
 */
bool admit_alias(struct admit *, const struct name *asked,
    const struct name *alias, uint64_t now, uint64_t expires);

#endif
