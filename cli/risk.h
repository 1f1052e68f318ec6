/* Rules that open more than their author may think. */
#ifndef CLI_RISK_H
#define CLI_RISK_H

#include <jansson.h>

#include "common/policy/plan.h"

/* `code` is "open_wildcard", "shared_host" or "broad_network". */
struct risk {
	const char *code;
	const char *message;
};

/* NULL for most rules, and for all of the platform's. */
const struct risk *risk_of_rule(const struct rule *);
/* NULL for a code that is none of those. */
const struct risk *risk_find(const char *code);
/* Notes the risk in each rule, for the report. */
void risks_mark(struct plan *);
/* A new array of {code, destination, message}, one for each destination. */
json_t *risks_of_plan(const struct plan *);
/* Adds to such an array. */
void risks_append(json_t *, const struct rule *, const struct risk *);

#endif
