/* The subcommands. Each has a file of its own, and a row in main.c. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "cli/options.h"

#define EXIT_USAGE 2
/* Picket's own statuses, where the others belong to the guarded command. */
#define EXIT_VIOLATION 123
#define EXIT_TIMEOUT   124
#define EXIT_PICKET    125

struct command {
	const char *name;
	/* Called only if the options, and the plan that they give, are good. */
	int (*main)(struct options *);
	unsigned takes;	      /* TAKES_ and GUARDS_ flags */
	const char *synopsis; /* what follows the name */
	const char *summary;
	const char *examples; /* lines, each with its newline */
};

#define CHECK_SYNOPSIS \
	"FILE.fence [read|write|delete|host ARG | command NAME DIR]"

int check_main(struct options *);
int render_plan_main(struct options *);

#endif
