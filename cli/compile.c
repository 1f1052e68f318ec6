/* From parsed options to a finished plan. */
#include <sys/resource.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/apart.h"
#include "cli/config.h"
#include "cli/fence.h"
#include "cli/preset/expand.h"
#include "cli/problem.h"
#include "cli/profile.h"
#include "cli/resolv.h"
#include "sandbox/client/sandbox.h"
#include "cli/risk.h"

static void
refuse_file(const struct options *o, const char *verb, const char *path)
{
	if (errno == EACCES && (o->takes & GUARDS_COMMAND))
		problem(PROBLEM_FILE,
		    "cannot %s %s as the job's user (uid %u): %s; give that user access, or name another file",
		    verb, path, o->account.uid, strerror(errno));
	else
		problem(PROBLEM_FILE, "cannot %s %s: %s", verb, path,
		    strerror(errno));
}

void
load_allow(struct options *o, const char *entry)
{
	if (policy_add_list(&o->policy, "--allow", entry, strlen(entry),
		DIALECT_PICKET) == 0)
		problem_at(&(struct location){ "--allow", 0, entry },
		    "no entry; write a host, a network or an @preset");
}

static void
load_list(struct options *o, const char *path, enum dialect dialect)
{
	struct input in;

	if (input_read(&in, NULL, path, POLICY_TEXT_MAX))
		policy_add_list(&o->policy, path, in.text, in.size, dialect);
	else
		refuse_file(o, "read", path);
	free(in.text);
}

void
load_allowlist(struct options *o, const char *path)
{
	load_list(o, path, DIALECT_PICKET);
}

void
load_endpoints(struct options *o, const char *path)
{
	load_list(o, path, DIALECT_ANY_DEPTH);
}

/* The roles inherit our limits, and would die of these halfway through. */
static void
check_limit(int resource, rlim_t least, const char *what, char option)
{
	struct rlimit limit;

	if (getrlimit(resource, &limit) == 0 && limit.rlim_cur < least)
		problem(PROBLEM_MACHINE,
		    "Picket needs a limit of at least %ju %s; raise it with "
		    "ulimit -%c",
		    (uintmax_t)least, what, option);
}

static void
compile(struct options *o)
{
	bool guards = o->takes & (GUARDS_COMMAND | GUARDS_MACHINE);
	struct plan *plan = o->plan;
	const char *lack;

	o->policy = (struct policy){ .plan = plan,
		.refuse = problem_at,
		.expand = preset_expand,
		.context = o };
	for (size_t i = 0; i < o->nsources; i++)
		o->sources[i].load(o, o->sources[i].value);
	profile_apply(o);
	policy_finish(&o->policy);
	fence_apply_overrides(o);
	plan->report.is_kept = o->report != NULL || (o->takes & GUARDS_MACHINE);
	for (size_t i = 0; plan->report.is_kept && i < plan->nrules; i++)
		plan->rules[i].risk = risk_of(&plan->rules[i]);

	if (guards && (lack = resolv_read(&plan->dns, plan->scope)) != NULL)
		problem(PROBLEM_MACHINE, "%s", lack);
}

/*
 * Whatever guards reads its input as the job's user. For one thing, sudo may
 * let that user run exec or sandbox, and nothing else as root.
 */
void
options_compile(struct options *o)
{
	bool guards = o->takes & (GUARDS_COMMAND | GUARDS_MACHINE);

	if (guards && o->config != NULL && o->user == NULL)
		o->user = CONFIG_USER;
	if (!account_find(&o->account, o->user) ||
	    (guards && !account_check(&o->account)))
		return;
	o->plan->uid = o->account.uid;
	o->plan->gid = o->account.gid;
	if (guards) {
		check_limit(RLIMIT_NOFILE, 64, "open files", 'n');
		check_limit(RLIMIT_FSIZE, 32 << 20, "bytes a file", 'f');
	}
	profile_read(o);
	if (problems_found())
		return;
	if (o->takes & TAKES_SANDBOX) {
		sandbox_begin(o);
		compile(o);
		sandbox_compile(o);
	} else if (!guards) {
		compile(o);
	} else if (geteuid() == 0) {
		o->sealed_plan = compile_apart(o, compile);
	} else {
		compile(o);
		problem(PROBLEM_MACHINE,
		    "%s needs root to set up the guard: run it with sudo",
		    o->takes & GUARDS_COMMAND ? "exec" : "run");
	}
	/* Last, so that bad input leaves no file behind. */
	if (o->report != NULL && !problems_found() &&
	    (o->report_fd = account_open_named(&o->account, o->report,
		 O_WRONLY | O_CREAT)) == -1)
		refuse_file(o, "write", o->report);
}
