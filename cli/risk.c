#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include <libpsl.h>

#include "cli/risk.h"
#include "common/policy/policy.h"

/* These and all shorter prefixes are broad. */
#define BROAD_PREFIX4 16
#define BROAD_PREFIX6 32

static const struct risk open_wildcard = { "open_wildcard",
	"strangers can register names that match, and receive data there; "
	"list the exact names" };
static const struct risk shared_host = { "shared_host",
	"serves every customer's storage, so a stranger can receive data "
	"there" };
static const struct risk broad_network = { "broad_network",
	"opens a great many addresses; list a smaller network, or names" };

static const struct risk *const by_kind[RISKS] = {
	[RISK_OPEN_WILDCARD] = &open_wildcard,
	[RISK_SHARED_HOST] = &shared_host,
	[RISK_BROAD_NETWORK] = &broad_network,
};

/*
 * Where clouds give customers a name of their choice, and the domains above
 * those. The public suffix list lacks many, and cannot say what lies below a
 * domain. These are globs.
 */
static const char *const cloud_suffixes[] = {
	"aliyuncs.com",
	"amazonaws.com",
	"azure.com",
	"azure.net",
	"azurecr.io",
	"azureedge.net",
	"azurefd.net",
	"azmk8s.io",
	"backblazeb2.com",
	"blob.core.windows.net",
	"blob.storage.azure.net",
	"cloudapp.azure.com",
	"cloudflarestorage.com",
	"core.windows.net",
	"dfs.core.windows.net",
	"digitaloceanspaces.com",
	"file.core.windows.net",
	"linodeobjects.com",
	"oss-*.aliyuncs.com",
	"pkg.dev",
	"queue.core.windows.net",
	"r2.cloudflarestorage.com",
	"storage.azure.net",
	"storage.googleapis.com",
	"storage-download.googleapis.com",
	"table.core.windows.net",
	"vault.azure.net",
	"wasabisys.com",
	"web.core.windows.net",
	"z[0-9]*.web.core.windows.net",
	"windows.net",
	"[a-z][a-z]-*-[0-9].amazonaws.com",
	"???[0-9].digitaloceanspaces.com",
	"dkr.ecr.*.amazonaws.com",
	"execute-api.*.amazonaws.com",
	"s3[.-]*amazonaws.com",
	"s3.*.backblazeb2.com",
	"s3.*wasabisys.com",
};

/* These take the bucket's name from the path. */
static const char *const shared_hosts[] = {
	"storage.googleapis.com",
	"s3.amazonaws.com",
	"s3[.-][a-z][a-z]-*-[0-9].amazonaws.com",
};

static bool
matches_any(const char *name, const char *const *globs, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (fnmatch(globs[i], name, 0) == 0)
			return true;
	}
	return false;
}

static bool
is_open(const char *pattern)
{
	const char *suffix = strchr(strrchr(pattern, '*'), '.');

	return suffix == NULL ||
	    psl_is_public_suffix(psl_builtin(), &suffix[1]) ||
	    matches_any(&suffix[1], cloud_suffixes, nitems(cloud_suffixes));
}

static enum rule_risk
kind_of(const struct rule *rule)
{
	char text[NAME_TEXT_MAX];
	bool ipv4 = rule->address.family == AF_INET;

	if (rule->origin == ORIGIN_PLATFORM)
		return RISK_NONE;
	if (rule->kind == RULE_ADDRESS &&
	    rule->prefix <= (ipv4 ? BROAD_PREFIX4 : BROAD_PREFIX6))
		return RISK_BROAD_NETWORK;
	if (rule->kind == RULE_PATTERN &&
	    is_open(name_to_text(&rule->name, text)))
		return RISK_OPEN_WILDCARD;
	if (rule->kind == RULE_NAME &&
	    matches_any(name_to_text(&rule->name, text), shared_hosts,
		nitems(shared_hosts)))
		return RISK_SHARED_HOST;
	return RISK_NONE;
}

const struct risk *
risk_of_rule(const struct rule *rule)
{
	return by_kind[kind_of(rule)];
}

const struct risk *
risk_find(const char *code)
{
	for (size_t i = RISK_NONE + 1; i < RISKS; i++) {
		if (strcmp(code, by_kind[i]->code) == 0)
			return by_kind[i];
	}
	return NULL;
}

void
risks_mark(struct plan *plan)
{
	for (struct rule *r = plan->rules; r < &plan->rules[plan->nrules]; r++)
		r->risk = kind_of(r);
}

void
risks_append(json_t *risks, const struct rule *rule, const struct risk *risk)
{
	char text[NAME_TEXT_MAX];

	json_array_append_new(risks,
	    json_pack("{ss ss ss}", "code", risk->code, "destination",
		destination_host(rule, text), "message", risk->message));
}

json_t *
risks_of_plan(const struct plan *plan)
{
	const struct rule *last = NULL;
	json_t *risks = json_array();
	const struct risk *risk;

	for (size_t i = 0; i < plan->nrules; i++) {
		const struct rule *rule = &plan->rules[i];

		/* The ports of one destination are neighbours. */
		if ((last != NULL && rule_compare_hosts(last, rule) == 0) ||
		    (risk = risk_of_rule(rule)) == NULL)
			continue;
		risks_append(risks, rule, risk);
		last = rule;
	}
	return risks;
}
