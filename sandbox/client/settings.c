/* The options of picket sandbox, and what a tier makes of them. */
#include <sys/stat.h>

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sandbox/client/sandbox.h"

#define KEEP_DEFAULT	  (24 * 3600)
#define TIER_KEEP_DEFAULT (7 * 24 * 3600)
#define EVENT_BY_HAND	  "manual"
#define ANCESTORS_MAX	  64

static const struct resource_limits tier_defaults = { .memory = UINT64_C(2)
	    << 30,
	.millicpus = 1000,
	.pids = 2048,
	.seconds = 3600 };

struct sandbox sandbox;

void
words_add(struct words *w, const char *format, ...)
{
	va_list ap;

	w->list = xreallocarray(w->list, w->count + 2, sizeof(*w->list));
	va_start(ap, format);
	if (vasprintf(&w->list[w->count++], format, ap) == -1)
		fatal("vasprintf");
	va_end(ap);
	w->list[w->count] = NULL;
}

void
sandbox_set_workspace(struct options *o, const char *value)
{
	sandbox.given_workspace = value;
}

void
sandbox_set_persist(struct options *o, const char *value)
{
	sandbox.view.persists = true;
}

void
sandbox_set_network(struct options *o, const char *value)
{
	o->plan->sandbox.network = strcmp(value, "host") == 0 ? NETWORK_HOST :
	    strcmp(value, "none") == 0			      ? NETWORK_NONE :
								NETWORK_GUARDED;
}

/* The value is wiped from our command line, which anyone may read. */
void
sandbox_set_env(struct options *o, const char *entry)
{
	size_t len = variable_name_len(entry);

	if (len == 0 || (entry[len] != '=' && entry[len] != '\0')) {
		problem(PROBLEM_USAGE,
		    "--env: write NAME or NAME=VALUE, with a name of letters, "
		    "digits and _");
		return;
	}
	words_add(&sandbox.given_env, "%s", entry);
	memset((char *)&entry[len], 0, strlen(&entry[len]));
}

void
sandbox_set_environ(struct options *o, const char *value)
{
	sandbox.environ_path = value;
}

void
sandbox_set_rootfs(struct options *o, const char *value)
{
	sandbox.rootfs = value;
}

void
sandbox_set_credentials(struct options *o, const char *value)
{
	sandbox.allows_credentials = true;
}

void
sandbox_set_anchor(struct options *o, const char *value)
{
	sandbox.anchors_policy = true;
}

static void
set_bound(const char *key, const char *value)
{
	const char *advice = task_set(&sandbox.given_task, key, value);

	if (advice != NULL)
		problem(PROBLEM_USAGE, "--%s \"%.64s\": %s", key, value,
		    advice);
}

void
sandbox_set_memory(struct options *o, const char *value)
{
	set_bound("memory", value);
}

void
sandbox_set_cpus(struct options *o, const char *value)
{
	set_bound("cpus", value);
}

void
sandbox_set_timeout(struct options *o, const char *value)
{
	set_bound("timeout", value);
}

void
sandbox_begin(struct options *o)
{
	const char *given = sandbox.given_workspace;
	struct plan *plan = o->plan;

	sandbox_connect(&o->account);
	environment_read();
	if (realpath(given != NULL ? given : ".", sandbox.workspace) == NULL ||
	    access(sandbox.workspace, R_OK | X_OK) == -1)
		fatal("cannot use the workspace %s as uid %u",
		    given != NULL ? given : "here", getuid());
	if (sandbox.workspace[1] == '\0')
		fatalx("the workspace cannot be /; name one with --workspace");
	if (plan->sandbox.network == NETWORK_NO_SANDBOX)
		plan->sandbox.network = NETWORK_GUARDED;
	/* No resolver is asked, so the machine need not have one. */
	if (plan->sandbox.network != NETWORK_GUARDED)
		plan->dns = (struct plan_dns){ .nupstreams = 1,
			.upstreams = { address_loopback(AF_INET) } };
}

/* An option may lower what a tier states, and replace what it does not. */
static uint64_t
settle(const char *key, uint64_t given, uint64_t stated, uint64_t fallback)
{
	if (stated != 0 && given > stated)
		problem(PROBLEM_USAGE, "--%s is past the tier's limit", key);
	return given != 0 ? given : stated != 0 ? stated : fallback;
}

static struct resource_limits
tier_bounds(const struct resource_limits *given,
    const struct resource_limits *stated)
{
	return (struct resource_limits){
		.memory = settle("memory", given->memory, stated->memory,
		    tier_defaults.memory),
		.millicpus = settle("cpus", given->millicpus, stated->millicpus,
		    tier_defaults.millicpus),
		.seconds = settle("timeout", given->seconds, stated->seconds,
		    tier_defaults.seconds),
		.pids = settle("pids", 0, stated->pids, tier_defaults.pids),
		.defaults = (given->memory | stated->memory ? 0 :
							      DEFAULT_MEMORY) |
		    (given->millicpus | stated->millicpus ? 0 : DEFAULT_CPUS) |
		    (stated->pids ? 0 : DEFAULT_PIDS),
	};
}

static bool
runner_started_us(void)
{
	pid_t pid = getppid();

	for (int i = 0; i < ANCESTORS_MAX && pid > 1; i++) {
		char path[32], *after;
		struct input in;
		bool found;

		snprintf(path, sizeof(path), "/proc/%d/stat", pid);
		if (!input_read(&in, NULL, path, 4096))
			return false;
		found = strstr(in.text, "(Runner.Worker)") != NULL;
		after = strrchr(in.text, ')');
		pid = after == NULL ? 0 : strtol(&after[4], NULL, 10);
		free(in.text);
		if (found)
			return true;
	}
	return false;
}

/* sudo drops the variable, and that must not pass for a start by hand. */
static void
check_event(const struct task_names *events, const char *tier)
{
	const char *event = environment_get("GITHUB_EVENT_NAME");

	if (event == NULL && runner_started_us()) {
		problem(PROBLEM_POLICY,
		    "%s lists its events, but GITHUB_EVENT_NAME is not set; "
		    "under sudo, pass the variables with --environ",
		    tier);
		return;
	}
	if (event == NULL)
		event = EVENT_BY_HAND;
	for (size_t i = 0; i < events->count; i++) {
		if (strcmp(events->names[i], event) == 0)
			return;
	}
	problem(PROBLEM_POLICY, "%s may not be started by the event %.64s",
	    tier, event);
}

static void
apply_tier(struct options *o)
{
	const struct task *tier = sandbox.tier = &o->fence->task;

	o->plan->sandbox.limits = tier_bounds(&sandbox.given_task.limits,
	    &tier->limits);
	sandbox.keep_seconds = tier->keep_seconds != 0 ? tier->keep_seconds :
							 TIER_KEEP_DEFAULT;
	if (tier->events.count > 0)
		check_event(&tier->events, o->fence_path);
}

void
sandbox_compile(struct options *o)
{
	struct words kept = { 0 };
	struct fence *fence = o->fence;
	char real[PATH_MAX];

	if (o->plan->sandbox.network == NETWORK_HOST &&
	    (o->nsources > 0 || o->plan->report.fail_on_violation))
		problem(PROBLEM_USAGE,
		    "--network host has no guard of its own; leave out either "
		    "it, or the policy and --fail-on-violation");
	if (fence != NULL && fence->sections[SECTION_PROCESS] != 0)
		problem_at(&(struct location){ o->fence_path,
			       fence->sections[SECTION_PROCESS], NULL },
		    "[process] cannot be enforced in a sandbox; use picket exec");
	o->plan->sandbox.limits = sandbox.given_task.limits;
	sandbox.keep_seconds = KEEP_DEFAULT;
	if (fence != NULL && fence->sections[SECTION_TASK] != 0)
		apply_tier(o);
	environment_build();
	checkouts_scan(&kept);
	/* Else the task could write the rules of its next run. */
	if (fence != NULL && realpath(o->fence_path, real) != NULL)
		words_add(&kept, "%s", real);
	if (!problems_found())
		view_build(fence, &kept);
}
