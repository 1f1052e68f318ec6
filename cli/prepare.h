/* The steps between parsing the options and running a subcommand. */
#ifndef CLI_PREPARE_H
#define CLI_PREPARE_H

#include "cli/options.h"

/*
 * Finds the job's user, compiles the plan, and opens the file of --report.
 * Notes problems. For exec and run, only `sealed_plan` has the compiled plan;
 * the compiler's own has just the settings from the command line.
 */
void prepare_plan(struct options *);

#endif
