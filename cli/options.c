/* Parses a subcommand's arguments by the table in option_table.c. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "common/policy/problem.h"
#include "common/policy/spelling.h"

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

/*
 * Checks a value against a list such as "block|audit". A placeholder in
 * capitals, such as FILE, accepts any value.
 */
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

/* Applies an option. Returns 1 if it used the next argument as its value. */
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

static bool
conflicts_with_config(const struct flag *f)
{
	return (f->group & (TAKES_POLICY | TAKES_MACHINE)) &&
	    !(f->group & GOES_WITH_CONFIG);
}

static void
set_defaults(struct options *o, const struct command *command, char **args)
{
	struct compiler *c = &o->compiler;

	*o = (struct options){
		.words = args,
		.report_fd = -1,
		.json = (command->takes & TAKES_JSON) && !isatty(STDOUT_FILENO),
	};
	compiler_init(c, command->target);
	if (compiler_guards_command(c))
		snprintf(c->plan->id, sizeof(c->plan->id), "%s-%d",
		    command->name, getpid());
}

void
options_parse(struct options *o, const struct command *command, char **args)
{
	const struct flag *f, *conflict = NULL;
	bool ended = false, saw_unknown = false;

	set_defaults(o, command, args);
	for (; *args != NULL; args++) {
		if (ended || args[0][0] != '-' || args[0][1] == '\0') {
			/* This may be the value of an unknown option. */
			if (saw_unknown)
				continue;
			o->words[o->nwords++] = *args;
			ended |= (command->takes & TAKES_COMMAND) != 0;
		} else if (strcmp(*args, "--") == 0) {
			ended = true;
		} else if (options_is_help(*args)) {
			o->help = true;
		} else if ((f = find_flag(command, *args)) == NULL) {
			saw_unknown = true;
		} else {
			args += apply_flag(o, f, args);
			if (conflicts_with_config(f))
				conflict = f;
		}
	}
	o->words[o->nwords] = NULL;
	if (o->compiler.config_path != NULL && conflict != NULL)
		problem(PROBLEM_USAGE,
		    "--config holds the whole policy; leave out %s",
		    conflict->name);
	if ((command->takes & TAKES_COMMAND) && o->nwords == 0 && !saw_unknown)
		problem(PROBLEM_USAGE, "no command to run; write picket %s %s",
		    command->name, command->synopsis);
	if (!(command->takes & (TAKES_COMMAND | TAKES_OPERANDS)) &&
	    o->nwords > 0)
		problem(PROBLEM_USAGE,
		    "unexpected \"%.64s\"; write picket %s %s", o->words[0],
		    command->name, command->synopsis);
	/*
	 * The user must be named. By default it would be the caller of sudo,
	 * who would then lose sudo until a reboot.
	 */
	if (command->target == TARGET_MACHINE && o->user == NULL &&
	    o->compiler.config_path == NULL)
		problem(PROBLEM_USAGE,
		    "run needs --user NAME: the job's account, which loses sudo");
}
