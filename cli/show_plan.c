#include <stdio.h>

#include "cli/command.h"

int
render_plan_main(struct options *o)
{
	char text[NAME_TEXT_MAX];

	for (size_t i = 0; i < o->plan->nrules; i++)
		puts(destination_entry(&o->plan->rules[i], text));
	return 0;
}
