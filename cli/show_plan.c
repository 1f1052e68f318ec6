/* picket render-plan */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/envelope.h"
#include "cli/fence.h"
#include "cli/preset/expand.h"
#include "cli/risk.h"
#include "common/log.h"

#define UPLOAD_WARNING \
	"also takes uploads, to any account, so data can leave through it"

/* A rule as it is shown. The plan's own order is of no use to a reader. */
struct row {
	char *destination;
	const struct rule *rule;
};

struct mount_table {
	const struct options *options;
	struct row *rows;
	size_t nrows;
	json_t *warnings;
};

static int
compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	int order = strcmp(a->destination, b->destination);

	return order != 0 ? order : rule_compare(a->rule, b->rule);
}

static void
gather_rows(struct mount_table *v, const struct plan *plan)
{
	char text[NAME_TEXT_MAX];

	v->rows = xcalloc(plan->nrules, sizeof(*v->rows));
	for (size_t i = 0; i < plan->nrules; i++) {
		const struct rule *rule = &plan->rules[i];
		struct row *row = &v->rows[v->nrows];

		/* The same pattern, under the user's budget and a profile's. */
		if (i > 0 && rule_compare_hosts(&rule[-1], rule) == 0 &&
		    rule[-1].protocol == rule->protocol &&
		    rule[-1].port == rule->port)
			continue;
		row->rule = rule;
		row->destination = strdup(destination_host(rule, text));
		if (row->destination == NULL)
			fatal("strdup");
		v->nrows++;
	}
	qsort(v->rows, v->nrows, sizeof(*v->rows), compare_rows);
}

/* A destination gets one warning. `warned` has them as its keys. */
static void
warn_once(struct mount_table *v, json_t *warned, const struct rule *rule,
    const char *code, const char *message)
{
	char host[NAME_TEXT_MAX];

	if (json_object_get(warned, destination_host(rule, host)) != NULL)
		return;
	json_object_set_new(warned, host, json_null());
	json_array_append_new(v->warnings,
	    json_pack("{ss ss ss}", "code", code, "destination", host,
		"message", message));
}

static void
gather_warnings(struct mount_table *v, const struct plan *plan)
{
	json_t *warned = json_object();
	enum rule_risk risk;

	v->warnings = json_array();
	for (size_t i = 0; i < plan->nrules; i++) {
		if ((risk = risk_of(&plan->rules[i])) != RISK_NONE)
			warn_once(v, warned, &plan->rules[i], risk_codes[risk],
			    risk_messages[risk]);
	}
	for (const struct expansion *e = v->options->expansions; e != NULL;
	     e = e->next) {
		for (size_t i = 0; i < e->nhosts; i++) {
			if (e->hosts[i].uploads)
				warn_once(v, warned, &e->hosts[i].rule,
				    "upload_host", UPLOAD_WARNING);
		}
	}
	json_decref(warned);
}

/* Whom alone a profile's rule serves, or NULL. */
static const char *
only_for(const struct plan *plan, const struct rule *rule)
{
	if (rule->flags & RULE_FOR_WORKER)
		return plan->runner.allow_artifacts ?
		    "runner_worker_and_steps" :
		    "runner_worker";
	return rule->flags & RULE_FOR_ROOT ? "root" : NULL;
}

static bool
has_own_budget(const struct rule *rule)
{
	return rule->kind == RULE_PATTERN && rule->budget != BUDGET_USER;
}

static const char *
mode_text(const struct plan *plan)
{
	return plan->mode == MODE_AUDIT ? "audit" : "block";
}

/* What `run` would do with sudo or containers. Audit mode leaves both. */
static const char *
lockdown_text(const struct plan *plan, bool preserve)
{
	if (plan->mode == MODE_AUDIT)
		return NULL;
	return preserve ? "unsafe_preserve" : "disable";
}

/*
 * A destination holds nothing that JSON escapes, and a tree of 4,096 objects
 * would take longer to build than the list takes to load.
 */
static void
print_rule_open(const struct rule *rule, const char *destination, bool first)
{
	printf("%s{\"destination\":\"%s\",\"protocol\":\"%s\",\"port\":%u,",
	    first ? "" : ",", destination, destination_protocol(rule),
	    rule->port);
}

static void
print_rules_json(const struct mount_table *v)
{
	const struct plan *plan = v->options->plan;
	char text[NAME_TEXT_MAX];

	fputs(",\"rules\":[", stdout);
	for (const struct row *r = v->rows; r < &v->rows[v->nrows]; r++) {
		print_rule_open(r->rule, r->destination, r == v->rows);
		if (only_for(plan, r->rule) != NULL)
			printf("\"only_for\":\"%s\",", only_for(plan, r->rule));
		if (has_own_budget(r->rule))
			printf("\"budget\":%u,",
			    plan->budgets[r->rule->budget]);
		printf("\"origin\":\"%s\"}", origin_names[r->rule->origin]);
	}
	fputs("],\"presets\":[", stdout);
	for (const struct expansion *e = v->options->expansions; e != NULL;
	     e = e->next) {
		printf("{\"name\":\"@%s\",\"rules\":[", e->preset->name);
		for (size_t i = 0; i < e->nhosts; i++) {
			const struct rule *rule = &e->hosts[i].rule;

			print_rule_open(rule, destination_host(rule, text),
			    i == 0);
			printf("\"takes_uploads\":%s}",
			    e->hosts[i].uploads ? "true" : "false");
		}
		fputs(e->next == NULL ? "]}" : "]},", stdout);
	}
	putchar(']');
}

static void
print_limits_json(const struct plan *plan)
{
	char text[NAME_TEXT_MAX];

	fputs(",\"overrides\":[", stdout);
	for (const struct override *l = plan->overrides;
	     l < &plan->overrides[plan->noverrides]; l++)
		printf("%s{\"effect\":\"%s\",\"destination\":\"%s\","
		       "\"protocol\":\"%s\",\"port\":%u,\"line\":%u}",
		    l == plan->overrides ? "" : ",", effect_names[l->effect],
		    destination_host(&l->rule, text),
		    l->rule.protocol == 0 ? "any" :
					    destination_protocol(&l->rule),
		    l->rule.port, l->line);
	putchar(']');
}

static void
print_json(const struct mount_table *v)
{
	const struct options *o = v->options;
	const struct plan *plan = o->plan;
	json_t *upstreams = json_array();
	char text[INET6_ADDRSTRLEN];

	for (size_t i = 0; i < plan->dns.nupstreams; i++)
		json_array_append_new(upstreams,
		    json_string(
			address_to_text(&plan->dns.upstreams[i], text)));
	envelope_open("render-plan",
	    json_pack("{ss ss ss si sb sb ss? ss? so sO}", "mode",
		mode_text(plan), "id", plan->id, "profile", o->profile,
		"wildcard_budget", plan->budgets[BUDGET_USER], "name_check",
		plan->name_check, "fail_on_violation",
		plan->report.fail_on_violation, "sudo_policy",
		lockdown_text(plan, plan->lockdown.preserve_sudo),
		"container_policy",
		lockdown_text(plan, plan->lockdown.preserve_containers),
		"upstreams", upstreams, "warnings", v->warnings));
	print_rules_json(v);
	print_limits_json(plan);
	envelope_close(stdout);
}

static void
print_settings(const struct options *o)
{
	const struct plan *plan = o->plan;
	char text[INET6_ADDRSTRLEN];

	printf("Mode:             %s%s\n", mode_text(plan),
	    plan->report.fail_on_violation ? ", failing on a violation" : "");
	printf("Profile:          %s\n", o->profile);
	printf("Name check:       %s\n", plan->name_check ? "on" : "off");
	printf("Wildcard budget:  %u\n", plan->budgets[BUDGET_USER]);
	for (size_t i = 0; i < plan->dns.nupstreams; i++)
		printf("Upstream:         %s\n",
		    address_to_text(&plan->dns.upstreams[i], text));
	if (plan->mode == MODE_BLOCK)
		printf("Under picket run: sudo %s, containers %s\n",
		    lockdown_text(plan, plan->lockdown.preserve_sudo),
		    lockdown_text(plan, plan->lockdown.preserve_containers));
}

static void
print_limits_text(const struct plan *plan)
{
	char text[NAME_TEXT_MAX];

	for (const struct override *l = plan->overrides;
	     l < &plan->overrides[plan->noverrides]; l++)
		printf("%s  %-9s %s\n",
		    l == plan->overrides ? "\nOverrides:\n" : "",
		    effect_names[l->effect],
		    l->rule.port == 0 ? destination_host(&l->rule, text) :
					destination_entry(&l->rule, text));
}

static void
print_rule_text(const struct plan *plan, const struct rule *rule)
{
	char text[NAME_TEXT_MAX];

	printf("  %-9s %s", origin_names[rule->origin],
	    destination_entry(rule, text));
	if (has_own_budget(rule))
		printf(" (budget %u)", plan->budgets[rule->budget]);
	if (only_for(plan, rule) != NULL)
		printf(" (only for %s)", only_for(plan, rule));
	putchar('\n');
}

static void
print_text(const struct mount_table *v)
{
	char text[NAME_TEXT_MAX];
	json_t *warning;
	size_t i;

	print_settings(v->options);
	if (v->nrows == 0)
		puts("\nNo rules: every destination is outside the policy.");
	else
		printf("\nRules (%zu):\n", v->nrows);
	for (const struct row *r = v->rows; r < &v->rows[v->nrows]; r++)
		print_rule_text(v->options->plan, r->rule);
	print_limits_text(v->options->plan);
	for (const struct expansion *e = v->options->expansions; e != NULL;
	     e = e->next) {
		printf("\n@%s: %s\n", e->preset->name, e->preset->about);
		for (i = 0; i < e->nhosts; i++)
			printf("  %s%s\n",
			    destination_entry(&e->hosts[i].rule, text),
			    e->hosts[i].uploads ? " (takes uploads)" : "");
	}
	json_array_foreach(v->warnings, i, warning)
		printf("%s  %s\n    %s\n", i == 0 ? "\nWarnings:\n" : "",
		    json_string_value(json_object_get(warning, "destination")),
		    json_string_value(json_object_get(warning, "message")));
}

int
render_plan_main(struct options *o)
{
	struct mount_table v = { .options = o };

	gather_rows(&v, o->plan);
	gather_warnings(&v, o->plan);
	if (o->json)
		print_json(&v);
	else
		print_text(&v);
	for (size_t i = 0; i < v.nrows; i++)
		free(v.rows[i].destination);
	free(v.rows);
	json_decref(v.warnings);
	return EXIT_SUCCESS;
}
