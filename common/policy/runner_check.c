/*
 * A runner that cannot reach its service loses its job and the job's log, which
 * is where the reason would have been. So the start has to fail instead.
 */
#include <arpa/nameser.h>
#include <stdio.h>
#include <string.h>

#include "common/policy/admit.h"
#include "common/policy/problem.h"
#include "common/policy/runner_check.h"
#include "common/policy/runner_settings.h"

bool
runner_check_applies(const struct compiler *c)
{
	bool applies = c->target == TARGET_MACHINE ||
	    c->plan->runner.service[0] != '\0';

	for (size_t i = 0; i < c->nsources; i++)
		applies |= c->sources[i].kind == SOURCE_RUNNER_URL;
	return applies;
}

/* A name is decided as dnsd would, with the overrides and the budgets. */
static bool
route_is_allowed(const struct plan *plan, struct admit *admit,
    const struct rule *route)
{
	struct question q = { route->name, ns_t_a };
	struct admission admission;

	if (route_is_local(route))
		return true;
	if (route->kind == RULE_NAME) {
		admit_question(admit, &q, 0, &admission);
		RULESET_FOREACH(i, &admission.rules) {
			if (port_covers(&plan->rules[i], route))
				return true;
		}
		return false;
	}
	for (size_t i = 0; i < plan->nrules; i++) {
		if (!(plan->rules[i].flags & RULE_FOR_ROOT) &&
		    rule_covers(&plan->rules[i], route))
			return true;
	}
	return false;
}

static bool
is_cut_off(const struct plan *plan, struct admit *admit,
    const struct endpoint *e)
{
	for (size_t i = 0; e->use == ENDPOINT_REQUIRED && i < e->nroutes; i++) {
		if (route_is_allowed(plan, admit, &e->routes[i]))
			return false;
	}
	return e->use == ENDPOINT_REQUIRED;
}

static void
refuse(const struct compiler *c, const struct endpoint *e)
{
	char text[NAME_TEXT_MAX];

	destination_line(&e->routes[0], text);
	if (e->is_proxied)
		problem(PROBLEM_POLICY,
		    "the runner would lose its job, because the policy blocks "
		    "its proxy: add %s to the allowlist. Every step can then "
		    "reach whatever that proxy allows",
		    text);
	else
		problem(PROBLEM_POLICY,
		    "the runner would lose its job, because the policy blocks "
		    "its service: add %s to the allowlist%s",
		    text,
		    strcmp(c->profile, "none") == 0 ?
			", or set --profile to github" :
			"");
}

void
runner_check(const struct compiler *c)
{
	const struct runner_settings *s = c->runner;
	bool refused[ENDPOINTS_MAX];
	struct admit *admit;

	/* After another problem, the plan may lack a rule that was meant. */
	if (!runner_check_applies(c) || c->plan->mode == MODE_AUDIT ||
	    s->nendpoints == 0 || problems_found())
		return;
	admit = admit_new(c->plan, xcalloc(1, sizeof(struct admit_state)));
	for (size_t i = 0; i < s->nendpoints; i++) {
		const struct endpoint *e = &s->endpoints[i];

		refused[i] = is_cut_off(c->plan, admit, e);
		for (size_t j = 0; j < i; j++) {
			if (refused[j] &&
			    rule_compare(e->routes, s->endpoints[j].routes) ==
				0)
				refused[i] = false;
		}
		if (refused[i])
			refuse(c, e);
	}
}
