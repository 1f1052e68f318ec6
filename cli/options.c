#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/config.h"
#include "cli/problem.h"
#include "cli/resolv.h"
#include "sandbox/client/sandbox.h"
#include "cli/spelling.h"

/* Has `load` called later, in the command line's order. */
static void
defer(struct options *o, source_loader *load, const char *value)
{
	o->sources = xreallocarray(o->sources, o->nsources + 1,
	    sizeof(*o->sources));
	o->sources[o->nsources++] = (struct source){ load, value };
}

bool
options_set_id(struct options *o, const char *id)
{
	size_t len = strspn(id, ID_LETTERS);

	if (len == 0 || len > ID_MAX || id[len] != '\0' || id[0] == '-' ||
	    id[len - 1] == '-' || strstr(id, "--") != NULL)
		return false;
	memset(o->plan->id, 0, sizeof(o->plan->id));
	memcpy(o->plan->id, id, len);
	return true;
}

static void
set_mode(struct options *o, const char *value)
{
	o->plan->mode = strcmp(value, "audit") == 0 ? MODE_AUDIT : MODE_BLOCK;
}

static void
set_allow(struct options *o, const char *value)
{
	defer(o, load_allow, value);
}

static void
set_allowlist(struct options *o, const char *value)
{
	defer(o, load_allowlist, value);
}

static void
set_endpoints(struct options *o, const char *value)
{
	defer(o, load_endpoints, value);
}

static void
set_policy(struct options *o, const char *value)
{
	if (o->fence_path != NULL)
		problem(PROBLEM_USAGE,
		    "--policy is given twice; join the files into one");
	o->fence_path = value;
	defer(o, load_fence, value);
}

static void
set_profile(struct options *o, const char *value)
{
	o->profile = value;
}

static void
set_narrow(struct options *o, const char *value)
{
	o->disable_broad_github_domains = true;
}

static void
set_artifacts(struct options *o, const char *value)
{
	o->allow_github_artifacts = true;
}

static void
set_runner_service(struct options *o, const char *value)
{
	const char *suffix = strrchr(value, '.');

	if (suffix == NULL || suffix == value ||
	    strcmp(suffix, ".service") != 0 || strpbrk(value, "/@ ") != NULL ||
	    strlen(value) > UNIT_MAX)
		problem(PROBLEM_USAGE,
		    "--runner-service \"%.80s\": write the whole name of a unit "
		    "that is no template's, such as runner.service",
		    value);
	else
		snprintf(o->plan->runner.service,
		    sizeof(o->plan->runner.service), "%s", value);
}

static void
set_wildcard_budget(struct options *o, const char *value)
{
	unsigned budget;

	if (number_from_text(&budget, value, WILDCARD_BUDGET_MAX))
		o->plan->budgets[BUDGET_USER] = budget;
	else
		problem(PROBLEM_USAGE,
		    "--wildcard-budget \"%.64s\": write a number up to the "
		    "limit of %d",
		    value, WILDCARD_BUDGET_MAX);
}

static void
set_upstream(struct options *o, const char *value)
{
	struct plan_dns *dns = &o->plan->dns;
	struct address a;
	bool parsed = address_from_text(&a, value);

	a = address_unmapped(&a);
	if (!parsed || !resolv_usable(&a))
		problem(PROBLEM_USAGE,
		    "--upstream \"%.64s\": write a resolver's IP address, "
		    "without a port, and not a link-local IPv6 one",
		    value);
	else if (dns->nupstreams == UPSTREAMS_MAX)
		problem(PROBLEM_USAGE,
		    "--upstream %s: past the limit of %d resolvers", value,
		    UPSTREAMS_MAX);
	else
		dns->upstreams[dns->nupstreams++] = a;
}

static void
set_name_check(struct options *o, const char *value)
{
	o->plan->name_check = strcmp(value, "on") == 0;
}

static void
set_fail_on_violation(struct options *o, const char *value)
{
	o->plan->report.fail_on_violation = true;
}

static void
set_id(struct options *o, const char *value)
{
	if (!options_set_id(o, value))
		problem(PROBLEM_USAGE, "--id \"%.80s\": write " ID_FORM, value);
}

static void
set_user(struct options *o, const char *value)
{
	o->user = value;
}

static void
set_sudo_policy(struct options *o, const char *value)
{
	o->plan->lockdown.preserve_sudo = strcmp(value, "unsafe_preserve") == 0;
}

static void
set_container_policy(struct options *o, const char *value)
{
	o->plan->lockdown.preserve_containers = strcmp(value,
						    "unsafe_preserve") == 0;
}

static void
set_protect(struct options *o, const char *value)
{
	struct plan *plan = o->plan;

	if (value[0] != '/' || strlen(value) >= PROTECTED_PATH_MAX)
		problem(PROBLEM_USAGE,
		    "--protect \"%.64s\": write an absolute path of under %d bytes",
		    value, PROTECTED_PATH_MAX);
	else if (plan->lockdown.nprotected == PROTECTED_MAX)
		problem(PROBLEM_USAGE,
		    "--protect %s: past the limit of %d paths", value,
		    PROTECTED_MAX);
	else
		snprintf(plan->lockdown.protected[plan->lockdown.nprotected++],
		    PROTECTED_PATH_MAX, "%s", value);
}

static void
set_config(struct options *o, const char *value)
{
	if (o->config != NULL)
		problem(PROBLEM_USAGE,
		    "--config is given twice; one file holds the whole policy");
	o->config = value;
	defer(o, load_config, value);
}

static void
set_default_profile(struct options *o, const char *value)
{
	o->default_profile = value;
}

static void
set_report(struct options *o, const char *value)
{
	o->report = value;
}

static void
set_json(struct options *o, const char *value)
{
	o->json = true;
}

static void
set_format(struct options *o, const char *value)
{
	o->format = value;
}

static void
set_sandbox(struct options *o, const char *value)
{
	o->plan->lockdown.serves_sandboxes = true;
}

static void
set_all(struct options *o, const char *value)
{
	o->all = true;
}

const struct flag option_table[] = {
	{ "--mode", "block|audit", TAKES_POLICY, set_mode,
	    "audit records what block (the default) would stop" },
	{ "--allow", "ENTRY", TAKES_POLICY, set_allow,
	    "allow HOST[:PORT], a network or an @preset; repeats" },
	{ "--allowlist", "FILE", TAKES_POLICY, set_allowlist,
	    "allow the entries in a file; repeats" },
	{ "--endpoints", "FILE", TAKES_POLICY, set_endpoints,
	    "the same, but a leading *. matches any depth" },
	{ "--policy", "FILE", TAKES_POLICY, set_policy,
	    "allow, ask or deny as a .fence file says" },
	{ "--profile", "none|github-hosted", TAKES_POLICY, set_profile,
	    "also allow what the CI platform itself needs" },
	{ "--disable-broad-github-domains", NULL, TAKES_POLICY, set_narrow,
	    "leave github.com and the like out of that profile" },
	{ "--allow-github-artifacts", NULL, TAKES_POLICY, set_artifacts,
	    "let steps reach GitHub's storage, as the runner can" },
	{ "--wildcard-budget", "N", TAKES_POLICY, set_wildcard_budget,
	    "names that all patterns admit together (default 8)" },
	{ "--upstream", "ADDRESS", TAKES_POLICY, set_upstream,
	    "ask this resolver, not the machine's; repeats" },
	{ "--name-check", "on|off", TAKES_POLICY, set_name_check,
	    "check TLS server names and HTTP hosts (default on)" },
	{ "--fail-on-violation", NULL, TAKES_POLICY, set_fail_on_violation,
	    "exit 123 if a command tries to leave the policy" },
	{ "--id", "SLUG", TAKES_POLICY, set_id, "name this run in its report" },
	{ "--user", "NAME", TAKES_POLICY | TAKES_USER, set_user,
	    "the job's user (default: who called sudo)" },

	{ "--sudo-policy", "disable|unsafe_preserve", TAKES_MACHINE,
	    set_sudo_policy, "take sudo from the job's user (the default)" },
	{ "--container-policy", "disable|unsafe_preserve", TAKES_MACHINE,
	    set_container_policy, "stop Docker and containerd (the default)" },
	{ "--runner-service", "UNIT", TAKES_MACHINE, set_runner_service,
	    "the systemd service that starts the runner later" },
	{ "--protect", "FILE", TAKES_MACHINE, set_protect,
	    "keep the job from replacing a file or folder; repeats" },
	{ "--sandbox", NULL, TAKES_MACHINE, set_sandbox,
	    "let the job use picket sandbox without sudo" },

	{ "--workspace", "DIR", TAKES_SANDBOX, sandbox_set_workspace,
	    "the folder to work in (default: this one)" },
	{ "--persist", NULL, TAKES_SANDBOX, sandbox_set_persist,
	    "keep changes to it; .git stays read-only" },
	{ "--network", "guarded|host|none", TAKES_SANDBOX, sandbox_set_network,
	    "by the policy (the default), the job's, or none" },
	{ "--env", "KEY[=VALUE]", TAKES_SANDBOX, sandbox_set_env,
	    "set a variable, or pass one as a secret; repeats" },
	{ "--environ", "FILE", TAKES_SANDBOX, sandbox_set_environ,
	    "the caller's variables, from env -0; - is stdin" },
	{ "--rootfs", "DIR|IMAGE", TAKES_SANDBOX, sandbox_set_rootfs,
	    "the root (default: the machine's system folders)" },
	{ "--allow-checkout-credentials", NULL, TAKES_SANDBOX,
	    sandbox_set_credentials,
	    "start even if checkout left a token or a key" },
	{ "--policy-at-workspace", NULL, TAKES_SANDBOX, sandbox_set_anchor,
	    "start the policy's paths there, as a tier's do" },
	{ "--memory", "SIZE", TAKES_SANDBOX, sandbox_set_memory,
	    "limit its memory, as in 2G" },
	{ "--cpus", "N", TAKES_SANDBOX, sandbox_set_cpus,
	    "limit its processors, as in 1 or 0.5" },
	{ "--timeout", "TIME", TAKES_SANDBOX, sandbox_set_timeout,
	    "end it with status 124, as in 30m" },
	{ "--all", NULL, TAKES_ALL, set_all,
	    "also list those that have ended" },

	{ "--config", "FILE", TAKES_CONFIG, set_config,
	    "take the whole policy from a JSON file" },
	{ "--default-profile", "none|github-hosted", TAKES_CONFIG,
	    set_default_profile, "the profile if that file names none" },
	{ "--report", "FILE", TAKES_REPORT, set_report,
	    "write the report there, as JSON" },
	{ "--format", "text|markdown|json|html|allowlist|record|annotations",
	    TAKES_FORMAT, set_format, "how to show it (default text)" },
	{ "--json", NULL, TAKES_JSON, set_json,
	    "print JSON on a terminal too" },
	{ 0 },
};

bool
options_is_help(const char *arg)
{
	return strcmp(arg, "--help") == 0 || strcmp(arg, "-h") == 0;
}

static const struct flag *
find_flag(const struct command *command, const char *arg)
{
	struct spelling spelling = { .typed = arg };
	int len = MIN(strcspn(arg, "="), 64);
	const struct flag *f;
	bool elsewhere = false;

	for (f = option_table; f->name != NULL; f++) {
		if (strncmp(arg, f->name, len) != 0 || f->name[len] != '\0')
			continue;
		if (f->group & command->takes)
			return f;
		elsewhere = true;
	}
	for (f = option_table; f->name != NULL && !elsewhere; f++) {
		if (f->group & command->takes)
			spelling_offer(&spelling, f->name);
	}
	problem(PROBLEM_USAGE, "%s has no option %.*s; %s", command->name, len,
	    arg, spelling_hint(&spelling, "", "see its --help"));
	return NULL;
}

/* A value in capitals stands for any text; any other lists the choices. */
static bool
is_choice(const char *choices, const char *value)
{
	size_t len;

	if (choices[strspn(choices, "abcdefghijklmnopqrstuvwxyz-_|")] != '\0')
		return true;
	for (; *choices != '\0'; choices += len + (choices[len] == '|')) {
		len = strcspn(choices, "|");
		if (strncmp(value, choices, len) == 0 && value[len] == '\0')
			return true;
	}
	return false;
}

/* Returns how many of the following arguments it took. */
static int
apply_flag(struct options *o, const struct flag *f, char **args)
{
	const char *equals = strchr(args[0], '=');
	const char *value = equals == NULL ? NULL : equals + 1;
	bool follows = value == NULL && f->value != NULL && args[1] != NULL &&
	    strncmp(args[1], "--", 2) != 0;

	if (follows)
		value = args[1];
	if (f->value == NULL && value != NULL)
		problem(PROBLEM_USAGE, "%s takes no value", f->name);
	else if (f->value != NULL && value == NULL)
		problem(PROBLEM_USAGE, "%s needs a value: %s", f->name,
		    f->value);
	else if (value != NULL && !is_choice(f->value, value))
		problem(PROBLEM_USAGE, "%s \"%.64s\": write %s", f->name, value,
		    f->value);
	else
		f->set(o, value);
	return follows;
}

/* A config says nothing of the machine's resolver, users, units or files. */
static bool
clashes_with_config(const struct flag *f)
{
	return (f->group & (TAKES_POLICY | TAKES_MACHINE)) &&
	    f->set != set_upstream && f->set != set_user &&
	    f->set != set_runner_service && f->set != set_protect &&
	    f->set != set_sandbox;
}

static void
set_defaults(struct options *o, const struct command *command, char **args)
{
	*o = (struct options){
		.plan = xcalloc(1, sizeof(*o->plan)),
		.words = args,
		.report_fd = -1,
		.json = (command->takes & TAKES_JSON) && !isatty(STDOUT_FILENO),
		.profile = "none",
		.takes = command->takes,
	};
	o->plan->scope = o->takes & GUARDS_MACHINE ? SCOPE_MACHINE :
						     SCOPE_COMMAND;
	o->plan->name_check = true;
	o->plan->budgets[BUDGET_USER] = WILDCARD_BUDGET_DEFAULT;
	if (o->takes & GUARDS_COMMAND)
		snprintf(o->plan->id, sizeof(o->plan->id), "%s-%d",
		    command->name, getpid());
	else
		options_set_id(o, "picket");
}

void
options_parse(struct options *o, const struct command *command, char **args)
{
	const struct flag *f, *clash = NULL;
	bool ended = false, lost = false;

	set_defaults(o, command, args);
	for (; *args != NULL; args++) {
		if (ended || args[0][0] != '-' || args[0][1] == '\0') {
			/* This may be the value of an unknown option. */
			if (lost)
				continue;
			o->words[o->nwords++] = *args;
			ended |= (o->takes & TAKES_COMMAND) != 0;
		} else if (strcmp(*args, "--") == 0) {
			ended = true;
		} else if (options_is_help(*args)) {
			o->help = true;
		} else if ((f = find_flag(command, *args)) == NULL) {
			lost = true;
		} else {
			args += apply_flag(o, f, args);
			if (clashes_with_config(f))
				clash = f;
		}
	}
	o->words[o->nwords] = NULL;
	if (o->config != NULL && clash != NULL)
		problem(PROBLEM_USAGE,
		    "--config holds the whole policy; leave out %s",
		    clash->name);
	if (o->config == NULL && o->default_profile != NULL)
		problem(PROBLEM_USAGE,
		    "--default-profile needs --config; otherwise use --profile");
	if ((o->takes & TAKES_COMMAND) && o->nwords == 0 && !lost)
		problem(PROBLEM_USAGE, "no command to run; write picket %s %s",
		    command->name, command->synopsis);
	if (!(o->takes & (TAKES_COMMAND | TAKES_OPERANDS)) && o->nwords > 0)
		problem(PROBLEM_USAGE,
		    "unexpected \"%.64s\"; write picket %s %s", o->words[0],
		    command->name, command->synopsis);
	/* Else whoever tries it under sudo would lose sudo until a reboot. */
	if ((o->takes & GUARDS_MACHINE) && o->user == NULL && o->config == NULL)
		problem(PROBLEM_USAGE,
		    "run needs --user NAME: the job's account, which loses sudo");
}
