/*
 * picket check: reports the mistakes in a .fence policy, or its decision on one
 * request.
 */
#include <sys/stat.h>

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "common/log.h"
#include "common/path.h"
#include "common/policy/fence_bind.h"
#include "common/policy/load_fence.h"
#include "common/policy/problem.h"

#define EXIT_ASK 3

static _Noreturn void
usage(const char *what)
{
	problem(PROBLEM_USAGE, "%s; write picket check " CHECK_SYNOPSIS, what);
	problems_exit(NULL, EXIT_USAGE);
}

static PRINTF_LIKE(1, 2) void print_line(const char *format, ...);

static void
print_line(const char *format, ...)
{
	char line[3 * PATH_MAX], escaped[4 * sizeof(line)];
	va_list ap;

	va_start(ap, format);
	vsnprintf(line, sizeof(line), format, ap);
	va_end(ap);
	log_escape(escaped, sizeof(escaped), line);
	puts(escaped);
}

/* Prints the decision and the line that made it. Returns the exit status. */
static int
print_decision(struct decision d, enum fence_list list, const char *subject)
{
	static const int statuses[EFFECTS] = { EXIT_SUCCESS, EXIT_ASK,
		EXIT_FAILURE };
	const char *effect = effect_names[d.effect];

	if (d.rule == NULL)
		print_line("%s %s %s: no rule matches", effect,
		    fence_list_names[list], subject);
	else
		print_line("%s %s %s: line %u: %s %s %s", effect,
		    fence_list_names[list], subject, d.rule->line, effect,
		    fence_list_names[list], d.rule->text);
	return statuses[d.effect];
}

static struct decision
decide_real_path(const struct fence *f, enum fence_list list, const char *path,
    char real[PATH_MAX])
{
	errno = fence_resolve(f, path,
	    list == LIST_DELETE ? LINK_NAMED : LINK_FOLLOWED, real);
	if (real[0] == '\0')
		fatal("cannot judge \"%.200s\"", path);
	return fence_decide_path(f, list, real);
}

/*
 * The working folder must be in scope. A bare name is then decided by the rules
 * for that name, and by those for the file that PATH finds.
 */
static int
check_command(const struct fence *f, const char *name, const char *folder)
{
	const char *folders = fence_search_path();
	char found[PATH_MAX], real[PATH_MAX];
	struct decision d = decide_real_path(f, LIST_SCOPE, folder, real), run;

	if (d.effect != EFFECT_ALLOW)
		return print_decision(d, LIST_SCOPE, real);
	if (strchr(name, '/') != NULL)
		return print_decision(decide_real_path(f, LIST_PROGRAM, name,
					  real),
		    LIST_PROGRAM, real);
	d = fence_decide_name(f, name);
	if (!real_program(&folders, name, found))
		return print_decision(d, LIST_COMMAND, name);
	run = decide_real_path(f, LIST_PROGRAM, found, real);
	if (d.rule == NULL || (run.rule != NULL && run.effect > d.effect))
		d = run;
	else if (run.effect > d.effect)
		log_warnx("warning: PATH finds %s first, which a run would be "
			  "denied; if it is the right one, name it by its path",
		    found);
	return print_decision(d, LIST_COMMAND, name);
}

static int
check_host(const struct fence *f, const char *entry)
{
	char cause[CAUSE_MAX] =
	    "write one host and port, not a pattern, a network or a range";
	char text[NAME_TEXT_MAX];
	struct rule host;

	if (!fence_host_parse(&host, entry, cause) ||
	    host.kind == RULE_PATTERN || host.port_span > 0 ||
	    (host.kind == RULE_ADDRESS &&
		host.prefix < 8 * address_len(host.address.family))) {
		problem_at(&(struct location){ "host", 0, entry }, cause);
		problems_exit(NULL, EXIT_USAGE);
	}
	fence_host_default(&host);
	return print_decision(fence_decide_host(f, &host), LIST_HOST,
	    destination_entry(&host, text));
}

/* Returns true if a [filesystem] rule covers a folder, but not its contents. */
static bool
names_bare_folder(const struct fence_rule *rule)
{
	struct stat st;

	return (rule->list == LIST_DELETE ||
		   (rule->list <= LIST_WRITE &&
		       rule->effect == EFFECT_ALLOW)) &&
	    rule->pattern[rule->fixed] == '\0' &&
	    stat(rule->pattern, &st) == 0 && S_ISDIR(st.st_mode);
}

static int
check_rules(const struct fence *f, const char *path)
{
	size_t count = 0, warnings = 0;
	char text[CAUSE_MAX];

	for (const struct fence_rule *r = f->rules; r < &f->rules[f->nrules];
	     r++) {
		const char *reason, *effect = effect_names[r->effect];

		if (r->flags & FENCE_DERIVED)
			continue;
		count++;
		if ((reason = fence_rule_unreachable(f, r, text)) != NULL)
			log_warnx(
			    "%s:%u: warning: %s %s %s can never apply: %s",
			    path, r->line, effect, fence_list_names[r->list],
			    r->text, reason);
		else if (names_bare_folder(r))
			log_warnx(
			    "%s:%u: warning: %s is only the folder itself; "
			    "add /** for what is in it",
			    path, r->line, r->text);
		else
			continue;
		warnings++;
	}
	print_line("%s: %zu rule%s, %zu warning%s", path, count,
	    count == 1 ? "" : "s", warnings, warnings == 1 ? "" : "s");
	return EXIT_SUCCESS;
}

/* Returns the list that decides the request, or LISTS if there is none. */
static enum fence_list
requested_list(const struct options *o)
{
	static const enum fence_list lists[] = { LIST_READ, LIST_WRITE,
		LIST_DELETE, LIST_COMMAND, LIST_HOST };

	if (o->nwords == 0)
		usage("no policy to check");
	if (o->nwords == 1)
		return LISTS;
	for (size_t i = 0; i < nitems(lists); i++) {
		if (strcmp(o->words[1], fence_list_names[lists[i]]) != 0)
			continue;
		if (o->nwords != (lists[i] == LIST_COMMAND ? 4 : 3) ||
		    o->words[2][0] == '\0')
			usage("the request has too few words, or too many");
		return lists[i];
	}
	usage("unknown request");
}

int
check_main(struct options *o)
{
	enum fence_list list = requested_list(o);
	struct input text;
	struct fence *f = fence_read(o->words[0], NULL, getenv("HOME"), &text);
	char real[PATH_MAX];
	int status;

	free(text.text);
	if (f == NULL)
		problems_exit(NULL, EXIT_FAILURE);
	if ((errno = fence_bind(f)) != 0)
		fatal("%s", o->words[0]);
	if (list == LISTS)
		status = check_rules(f, o->words[0]);
	else if (list == LIST_COMMAND)
		status = check_command(f, o->words[2], o->words[3]);
	else if (list == LIST_HOST)
		status = check_host(f, o->words[2]);
	else
		status =
		    print_decision(decide_real_path(f, list, o->words[2], real),
			list, real);
	fence_free(f);
	return status;
}
