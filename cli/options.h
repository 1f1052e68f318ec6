/* The command line. One table describes the options of all subcommands. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/input.h"
#include "common/policy/policy.h"

/* What a subcommand accepts, and what it does with a plan. */
enum {
	TAKES_POLICY = 1 << 0,
	TAKES_MACHINE = 1 << 1,
	TAKES_CONFIG = 1 << 2,
	TAKES_REPORT = 1 << 3,
	TAKES_JSON = 1 << 4,
	TAKES_COMMAND = 1 << 5,	 /* -- COMMAND...; we fail with EXIT_PICKET */
	TAKES_OPERANDS = 1 << 6, /* any other words; the subcommand checks */
	/* With either, the plan also has the job's user and DNS settings. */
	GUARDS_COMMAND = 1 << 7,
	GUARDS_MACHINE = 1 << 8,
	TAKES_FORMAT = 1 << 9,
	TAKES_SANDBOX = 1 << 10,
	TAKES_USER = 1 << 11,
	TAKES_ALL = 1 << 12,
};

struct command;
struct options;

struct flag {
	const char *name;
	/* For --help; NULL if there is none. Only "a|b|c" is also checked. */
	const char *value;
	unsigned group; /* a TAKES_ flag */
	/* Runs as the option is read. Notes a problem if the value is bad. */
	void (*set)(struct options *, const char *value);
	const char *help;
};

/* Ends in a row of zeros. */
extern const struct flag option_table[];

/* Something that gives rules. It is loaded once the job's user is known. */
typedef void source_loader(struct options *, const char *value);

struct source {
	source_loader *load;
	const char *value;
};

struct options {
	struct plan *plan;	/* for a guard, without what compiling adds */
	int sealed_plan;	/* for a guard, the whole of it */
	struct policy policy;	/* adds rules to the plan */
	struct account account; /* the job's */
	char **words;		/* COMMAND or the operands, then NULL */
	size_t nwords;
	const char *report;
	int report_fd; /* open to write, and not yet emptied; or -1 */
	bool json;     /* --json, or stdout is no terminal */
	bool help;
	bool all;
	const char *format;

	const char *profile;	     /* "none" unless one is chosen */
	const char *default_profile; /* for a config that names none */
	bool disable_broad_github_domains;
	bool allow_github_artifacts;

	const char *fence_path; /* of --policy */
	struct fence *fence;

	unsigned takes;
	const char *user;
	const char *config;
	struct source *sources;
	size_t nsources;
	struct expansion *expansions; /* the presets that were named */
};

/* Both note problems, and go on to find more. */
void options_parse(struct options *, const struct command *, char **args);
/* Finds the user, reads the files and finishes the plan. */
void options_compile(struct options *);
bool options_is_help(const char *arg);

source_loader load_allow, load_allowlist, load_endpoints, load_fence;

#define ID_FORM "up to 64 of a-z and 0-9, with single hyphens between them"
bool options_set_id(struct options *, const char *);

#endif
