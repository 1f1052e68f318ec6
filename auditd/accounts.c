#include "auditd/accounts.h"
#include "auditd/describe.h"
#include "common/policy/storage.h"
#include "common/role.h"
#include "proto/storage.h"

bool
accounts_on_vouched(const struct message *m)
{
	const struct msg_storage_auth *vouch = m->body;

	if (!storage_auth_valid(vouch))
		return false;
	if (!vouch->opened)
		evidence->unattributed_queries++;
	else if (evidence->naccounts == ACCOUNTS_MAX)
		evidence->lost_facts++;
	else
		evidence->accounts[evidence->naccounts++] = (struct account){
			vouch->name, vouch->caller == CALLER_STEP
		};
	return true;
}

static void
append(json_t *list, const struct name *name, const char *origin)
{
	char text[NAME_TEXT_MAX];

	json_array_append_new(list,
	    json_pack("{ss ss}", "destination", name_to_text(name, text),
		"origin", origin));
}

json_t *
accounts_describe(void)
{
	const struct plan *plan = self.plan;
	const struct rule *storage = storage_rule(plan);
	json_t *list = json_array();

	for (size_t i = 0; i < plan->nrules; i++) {
		if (storage_is_account(storage, &plan->rules[i].name))
			append(list, &plan->rules[i].name, "platform");
	}
	for (size_t i = 0; i < evidence->naccounts; i++)
		append(list, &evidence->accounts[i].name,
		    evidence->accounts[i].by_step ? "artifacts" :
						    "runner_worker");
	return list;
}

void
accounts_put_warnings(json_t *warnings)
{
	uint64_t too_late = evidence->queries[VERDICT_STORAGE_BUDGET];
	size_t by_steps = 0;

	for (size_t i = 0; i < evidence->naccounts; i++)
		by_steps += evidence->accounts[i].by_step;
	put_count(warnings, "results_storage_attribution_failures",
	    evidence->unattributed_queries);
	put_count(warnings, "results_storage_rejections",
	    evidence->queries[VERDICT_STORAGE] + too_late);
	put_count(warnings, "github_artifact_authorizations", by_steps);
	put(warnings, "results_storage_authorizations_truncated",
	    json_boolean(too_late > 0));
	put(warnings, "github_artifact_uploads_enabled",
	    json_boolean(self.plan->runner.allow_artifacts));
}
