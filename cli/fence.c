#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/fence.h"
#include "cli/problem.h"
#include "common/libpicket/bind.h"
#include "common/log.h"
#include "common/policy/match.h"

static void
refuse(void *arg, const struct place *place, const char *cause)
{
	problem_at(place, cause);
}

struct fence *
fence_read(const char *path, const struct account *account, const char *home,
    struct input *text)
{
	char folder[PATH_MAX];
	struct fence *fence;

	*text = (struct input){ 0 };
	if (!fence_name_valid(path)) {
		problem(PROBLEM_FILE,
		    "%s: a policy's file name must end in " FENCE_SUFFIX, path);
		return NULL;
	}
	if (!input_read(text, account, path, POLICY_TEXT_MAX) ||
	    !fence_folder(path, folder)) {
		problem(PROBLEM_FILE, "cannot read %s%s: %s", path,
		    account != NULL ? " as the job's user" : "",
		    strerror(errno));
		return NULL;
	}
	fence = fence_parse(&(struct fence_source){ path, text->text,
	    text->size, folder, home, refuse, NULL });
	if (fence == NULL && errno != EINVAL)
		fatal("%s", path);
	return fence;
}

/* Under sudo, HOME is root's and not the job's. */
static const char *
job_home(const struct account *account)
{
	const struct passwd *pw;

	if (account->uid == getuid() || (pw = getpwuid(account->uid)) == NULL)
		return getenv("HOME");
	return pw->pw_dir;
}

static void
add_host(struct options *o, const struct fence_rule *given)
{
	struct place place = { o->fence_path, given->line, given->text };
	struct plan *plan = o->plan;
	struct rule rule;

	if (given->effect != EFFECT_ALLOW) {
		plan->limits[plan->nlimits++] = (struct limit){ *given->host,
			given->line, given->effect };
	} else if (given->text[0] == '@') {
		o->policy.expand(&o->policy, &place);
	} else {
		rule = *given->host;
		fence_host_default(&rule);
		policy_add(&o->policy, &place, &rule);
	}
}

void
load_fence(struct options *o, const char *path)
{
	bool as_job = o->takes & GUARDS_COMMAND;
	struct input text;
	struct fence *f = fence_read(path, as_job ? &o->account : NULL,
	    job_home(&o->account), &text);

	free(text.text);
	if (f == NULL || !policy_charge(&o->policy, path, text.size))
		return;
	o->fence = f;
	if (fence_confines(f) != 0 &&
	    (o->takes & (GUARDS_MACHINE | GUARDS_COMMAND)))
		problem_at(&(struct place){ path, fence_confines(f), NULL },
		    "only [network] rules can be enforced here; move "
		    "[filesystem] and [process] to a file of their own");
	for (size_t i = 0; i < f->nrules; i++) {
		if (f->rules[i].list == LIST_HOST)
			add_host(o, &f->rules[i]);
	}
}

static bool
is_overridden(const struct fence *f, const struct rule *rule)
{
	char key[HOST_KEY_MAX];
	struct decision over;

	fence_host_key(rule, key);
	over = fence_decision(f, index_cover(f->indexes[LIST_HOST], key));
	return rule->origin != ORIGIN_PLATFORM && over.rule != NULL &&
	    over.effect != EFFECT_ALLOW;
}

static const struct limit *
limit_inside(const struct plan *plan, const struct rule *network)
{
	for (const struct limit *l = plan->limits;
	     l < &plan->limits[plan->nlimits]; l++) {
		if (l->rule.kind == RULE_ADDRESS && limit_beats(l, network) &&
		    l->rule.prefix > network->prefix &&
		    address_within(&l->rule.address, &network->address,
			network->prefix))
			return l;
	}
	return NULL;
}

/* A network with a limit inside it is halved, until no part has one. */
static void
keep_rest(struct options *o, struct rule rule, unsigned line)
{
	const struct limit *hole = NULL;
	unsigned bit = rule.prefix;

	if (o->policy.full || is_overridden(o->fence, &rule))
		return;
	if (rule.kind != RULE_ADDRESS ||
	    (hole = limit_inside(o->plan, &rule)) == NULL) {
		policy_add(&o->policy,
		    &(struct place){ o->fence_path, line, NULL }, &rule);
		return;
	}
	rule.prefix++;
	keep_rest(o, rule, hole->line);
	rule.address.bytes[bit / 8] |= 0x80 >> bit % 8;
	keep_rest(o, rule, hole->line);
}

void
fence_apply_limits(struct options *o)
{
	struct plan *plan = o->plan;
	size_t count = plan->nrules;
	struct rule *rules;

	if (plan->nlimits == 0)
		return;
	rules = memcpy(xcalloc(count, sizeof(*rules)), plan->rules,
	    count * sizeof(*rules));
	plan->nrules = 0;
	for (size_t i = 0; i < count; i++)
		keep_rest(o, rules[i], 0);
	policy_finish(&o->policy);
	free(rules);
}
