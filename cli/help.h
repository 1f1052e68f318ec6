/* Prints --help, from the tables of subcommands and options. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include <stdio.h>

#include "cli/command.h"

void help_overview(FILE *, const struct command *, size_t count);
void help_command(const struct command *);

#endif
