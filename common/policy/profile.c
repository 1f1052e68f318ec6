/*
 * The profile's file is installed beside the helper programs. No option or
 * variable names it, so only someone who could replace the helpers can change
 * it. The comment at the top of cli/github-hosted.profile describes its format.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/log.h"
#include "common/policy/input.h"
#include "common/policy/problem.h"
#include "common/policy/profile.h"
#include "common/policy/storage.h"
#include "common/policy/text.h"
#include "common/spawn.h"

#define KIND(kind) (1 << (kind))
#define ANY_HOST   (KIND(RULE_NAME) | KIND(RULE_PATTERN) | KIND(RULE_ADDRESS))

static const struct keyword {
	const char *word;
	uint8_t kinds; /* the kinds of rule that may follow the word */
	uint8_t flags;
	bool broad; /* --disable-broad-github-domains leaves it out */
} keywords[] = {
	{ "needed", KIND(RULE_NAME), RULE_NEEDED, false },
	{ "always", ANY_HOST, 0, false },
	{ "broad", ANY_HOST, 0, true },
	{ "root", KIND(RULE_ADDRESS), RULE_FOR_ROOT, false },
	{ "storage", KIND(RULE_PATTERN), RULE_FOR_WORKER, false },
};

struct reader {
	struct compiler *compiler;
	struct location location;
	const char *budgets[BUDGETS]; /* their names */
	size_t nbudgets;
};

static char path[PATH_MAX];
static struct input file;

static bool
read_budget(struct reader *r, const char *name, const char *count)
{
	unsigned number;

	if (r->nbudgets == BUDGET_ANY_HOST || count == NULL ||
	    !number_from_text(&number, count, WILDCARD_BUDGET_MAX))
		return false;
	r->compiler->plan->budgets[r->nbudgets] = number;
	r->budgets[r->nbudgets++] = name;
	return true;
}

/* A pattern must name a budget, and any other rule must not. */
static bool
assign_budget(const struct reader *r, const char *name, struct rule *rule)
{
	if (rule->kind != RULE_PATTERN || name == NULL)
		return rule->kind != RULE_PATTERN && name == NULL;
	for (size_t i = BUDGET_USER + 1; i < r->nbudgets; i++) {
		if (strcmp(name, r->budgets[i]) == 0)
			rule->budget = i;
	}
	return rule->budget != BUDGET_USER;
}

static void
refuse_listing(const struct rule *rule, const char *cause)
{
	char text[NAME_TEXT_MAX];

	problem(PROBLEM_POLICY, "%s cannot be listed under this profile: %s",
	    destination_entry(rule, text), cause);
}

static void
check_not_listed(const struct plan *plan, const struct rule *root_only)
{
	for (size_t i = 0; i < plan->nrules; i++) {
		if (rule_compare(&plan->rules[i], root_only) == 0)
			refuse_listing(root_only, "it is for root alone");
	}
}

static bool
read_rule(struct reader *r, const struct keyword *k, const char *entry,
    const char *budget)
{
	struct compiler *c = r->compiler;
	char cause[CAUSE_MAX];
	struct rule rule;

	if (!destination_parse(&rule, entry, DIALECT_PICKET, cause) ||
	    !(k->kinds & KIND(rule.kind)) || !assign_budget(r, budget, &rule))
		return false;
	rule.origin = ORIGIN_PLATFORM;
	rule.flags = k->flags;
	if (rule.flags & RULE_FOR_ROOT)
		check_not_listed(c->plan, &rule);
	if (!k->broad || !c->disable_broad_github_domains)
		policy_add(&c->policy, &r->location, &rule);
	return true;
}

static bool
read_line(struct reader *r, char *line)
{
	char *words[4], *rest;

	line[strcspn(line, "#")] = '\0';
	for (size_t i = 0; i < nitems(words); i++)
		words[i] = strtok_r(i == 0 ? line : NULL, " \t", &rest);
	if (words[0] == NULL)
		return true;
	if (words[1] == NULL || words[3] != NULL)
		return false;
	if (strcmp(words[0], "budget") == 0)
		return read_budget(r, words[1], words[2]);
	for (size_t i = 0; i < nitems(keywords); i++) {
		if (strcmp(words[0], keywords[i].word) == 0)
			return read_rule(r, &keywords[i], words[1], words[2]);
	}
	return false;
}

/*
 * Refuses a user's rule for one of GitHub's storage accounts. A rule that the
 * profile has too passes, since policy_add() has replaced it with the
 * profile's.
 */
static void
check_storage_accounts(const struct plan *plan)
{
	const struct rule *storage = storage_rule(plan);

	for (const struct rule *r = plan->rules; r < &plan->rules[plan->nrules];
	     r++) {
		if (r->kind == RULE_NAME && r->origin != ORIGIN_PLATFORM &&
		    storage_is_account(storage, &r->name))
			refuse_listing(r,
			    "GitHub's storage accounts open for the runner "
			    "itself; for artifacts and caches, use "
			    "--allow-github-artifacts (the input "
			    "allow_github_artifacts)");
	}
}

void
profile_read(const struct compiler *c)
{
	/* A config, which is read later, may choose the profile. */
	if (strcmp(c->profile, "none") == 0 && c->config_path == NULL)
		return;
	spawn_data_path("github-hosted.profile", path);
	if (!input_read(&file, NULL, path, POLICY_TEXT_MAX))
		problem(PROBLEM_MACHINE,
		    "Picket's installation is incomplete: %s: %s", path,
		    strerror(errno));
}

static void
add_rules(struct compiler *c)
{
	struct reader r = { .compiler = c,
		.location.source = path,
		.nbudgets = BUDGET_USER + 1 };
	char *rest, *line;

	for (rest = file.text;
	     rest != NULL && (line = next_line(&rest)) != NULL;) {
		r.location.line++;
		if (!read_line(&r, line))
			problem_at(&r.location,
			    "no line of a profile; install Picket again");
	}
	check_storage_accounts(c->plan);
	c->plan->runner.allow_artifacts = c->allow_github_artifacts;
}

void
profile_apply(struct compiler *c)
{
	if (strcmp(c->profile, "none") != 0)
		add_rules(c);
	else if (c->plan->runner.service[0] != '\0')
		problem(PROBLEM_USAGE,
		    "--runner-service needs --profile github-hosted");
	else if (c->allow_github_artifacts && !c->prints_json)
		log_warnx(
		    "--allow-github-artifacts opens nothing without --profile github-hosted");
}
