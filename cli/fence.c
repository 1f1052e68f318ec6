#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/fence.h"
#include "cli/problem.h"
#include "sandbox/client/sandbox.h"
#include "common/policy/fence_bind.h"
#include "common/path.h"
#include "common/log.h"
#include "common/policy/match.h"

static void
refuse(void *arg, const struct location *place, const char *cause)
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

	if ((account_is_caller(account) && sandbox.workspace[0] == '\0') ||
	    (pw = getpwuid(account->uid)) == NULL)
		return getenv("HOME");
	return pw->pw_dir;
}

static void
add_host(struct options *o, const struct fence_rule *given)
{
	struct location place = { o->fence_path, given->line, given->text };
	bool asks = given->effect == EFFECT_ASK;
	struct plan *plan = o->plan;
	struct rule rule;

	if (given->effect == EFFECT_ALLOW && given->text[0] == '@') {
		o->policy.expand(&o->policy, &place);
		return;
	}
	rule = *given->host;
	if (asks && rule.kind == RULE_ADDRESS && (o->takes & GUARDS_COMMAND))
		problem_at(&place,
		    "cannot be enforced: a question is put when a name is "
		    "looked up, and an address has none; allow or deny it");
	if (given->effect != EFFECT_ALLOW)
		plan->overrides[plan->noverrides++] = (struct override){ rule,
			given->line, given->effect };
	fence_host_default(&rule);
	if (given->effect == EFFECT_ALLOW || (asks && plan->is_interactive))
		policy_add(&o->policy, &place, &rule);
}

static bool
has_terminal(void)
{
	int fd = open(_PATH_TTY, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	bool has = isatty(fd);

	close_quietly(fd);
	return has;
}

static void
prepare_asking(struct options *o)
{
	const struct fence *f = o->fence;
	size_t i = 0;

	while (i < f->nrules && f->rules[i].effect != EFFECT_ASK)
		i++;
	if (i == f->nrules || o->plan->mode == MODE_AUDIT ||
	    !(o->takes & (GUARDS_COMMAND | GUARDS_MACHINE)))
		return;
	o->plan->is_interactive = (o->takes & GUARDS_COMMAND) &&
	    !(o->takes & TAKES_SANDBOX) && has_terminal();
	if (!o->plan->is_interactive)
		log_warnx(
		    "%s:%u: there is no terminal to ask on, so ask is deny",
		    o->fence_path, f->rules[i].line);
}

static void
add_files_and_commands(struct options *o, const struct input *text)
{
	const struct fence *f = o->fence;
	struct plan *plan = o->plan;
	struct plan_fence *copy = &plan->fence;

	if (fence_file_rules_line(f) == 0) {
		log_warnx(
		    "%s has only [network] rules, so files and commands are left alone",
		    o->fence_path);
		return;
	}
	if (f->sections[SECTION_PROCESS] == 0 && plan->mode == MODE_BLOCK)
		problem_at(&(struct location){ o->fence_path,
			       fence_file_rules_line(f), NULL },
		    "without [process] every command is denied; add that section, "
		    "for instance with allow command * and allow scope /**");
	plan->launch.has_file_rules = true;
	plan->launch.reports_all_denials = o->report != NULL ||
	    plan->report.fail_on_violation || plan->mode == MODE_AUDIT;
	plan->launch.fence_size = text->size;
	memcpy(copy->text, text->text, text->size);
	snprintf(copy->name, PATH_MAX, "%s", o->fence_path);
	snprintf(copy->folder, PATH_MAX, "%s", f->folder);
	snprintf(copy->home, PATH_MAX, "%s", f->home != NULL ? f->home : "");
}

/* A tier serves many repositories, so its paths start at the workspace. */
static struct fence *
anchor_tier(struct fence *f, const char *path, const struct input *text)
{
	struct fence *tier;

	if ((f->sections[SECTION_TASK] == 0 && !sandbox.anchors_policy) ||
	    (tier = fence_parse(&(struct fence_source){ path, text->text,
		 text->size, sandbox.workspace, f->home, refuse, NULL })) ==
		NULL)
		return f;
	fence_free(f);
	return tier;
}

void
load_fence(struct options *o, const char *path)
{
	bool as_job = o->takes & GUARDS_COMMAND;
	struct input text;
	struct fence *f = fence_read(path, as_job ? &o->account : NULL,
	    job_home(&o->account), &text);

	if (f != NULL && policy_count_text(&o->policy, path, text.size)) {
		o->fence = f;
		if (o->takes & TAKES_SANDBOX)
			f = o->fence = anchor_tier(f, path, &text);
		else if (f->sections[SECTION_TASK] != 0 &&
		    (o->takes & (GUARDS_COMMAND | GUARDS_MACHINE)))
			problem_at(&(struct location){ path,
				       f->sections[SECTION_TASK], NULL },
			    "[task] is enforced only by picket sandbox");
		else if (as_job)
			add_files_and_commands(o, &text);
		else if ((o->takes & GUARDS_MACHINE) &&
		    fence_file_rules_line(f) != 0)
			problem_at(&(struct location){ path,
				       fence_file_rules_line(f), NULL },
			    "only [network] rules can guard a whole machine; move "
			    "[filesystem] and [process] to a file for picket exec");
		prepare_asking(o);
		for (size_t i = 0; i < f->nrules; i++) {
			if (f->rules[i].list == LIST_HOST)
				add_host(o, &f->rules[i]);
		}
	}
	free(text.text);
}

static bool
is_overridden(const struct options *o, const struct rule *rule)
{
	bool can_ask = o->plan->is_interactive && rule->kind != RULE_ADDRESS;
	char key[HOST_KEY_MAX];
	struct decision over;

	fence_host_key(rule, key);
	over = fence_decision(o->fence,
	    index_cover(o->fence->indexes[LIST_HOST], key));
	return rule->origin != ORIGIN_PLATFORM && over.rule != NULL &&
	    over.effect > (can_ask ? EFFECT_ASK : EFFECT_ALLOW);
}

static const struct override *
limit_inside(const struct plan *plan, const struct rule *network)
{
	for (const struct override *l = plan->overrides;
	     l < &plan->overrides[plan->noverrides]; l++) {
		if (l->rule.kind == RULE_ADDRESS &&
		    override_covers_port(l, network) &&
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
	const struct override *hole = NULL;
	unsigned bit = rule.prefix;

	if (o->policy.full || is_overridden(o, &rule))
		return;
	if (rule.kind != RULE_ADDRESS ||
	    (hole = limit_inside(o->plan, &rule)) == NULL) {
		policy_add(&o->policy,
		    &(struct location){ o->fence_path, line, NULL }, &rule);
		return;
	}
	rule.prefix++;
	keep_rest(o, rule, hole->line);
	rule.address.bytes[bit / 8] |= 0x80 >> bit % 8;
	keep_rest(o, rule, hole->line);
}

void
fence_apply_overrides(struct options *o)
{
	struct plan *plan = o->plan;
	size_t count = plan->nrules;
	struct rule *rules;

	if (plan->noverrides == 0)
		return;
	rules = memcpy(xcalloc(count, sizeof(*rules)), plan->rules,
	    count * sizeof(*rules));
	plan->nrules = 0;
	for (size_t i = 0; i < count; i++)
		keep_rest(o, rules[i], 0);
	policy_finish(&o->policy);
	free(rules);
}
