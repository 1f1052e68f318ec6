#include <string.h>

#include "cli/help.h"
#include "common/policy/preset.h"

#define HELP_COLUMN 28
#define HELP_WIDTH  76

static const struct heading {
	unsigned groups;
	const char *title;
} headings[] = {
	{ TAKES_POLICY, "Policy" },
	{ TAKES_MACHINE, "Machine" },
	{ TAKES_SANDBOX, "Sandbox" },
	{ ~(TAKES_POLICY | TAKES_MACHINE | TAKES_SANDBOX), "Options" },
};

void
help_overview(FILE *out, const struct command *commands, size_t count)
{
	fputs("usage: picket COMMAND [OPTIONS]\n"
	      "       picket --version\n\n"
	      "Keeps a CI job from reaching anything that is not listed.\n\n"
	      "Commands:\n",
	    out);
	for (size_t i = 0; i < count; i++)
		fprintf(out, "  %-15s%s\n", commands[i].name,
		    commands[i].summary);
	fputs("\nFor options and examples: picket COMMAND --help\n"
	      "Manuals: picket(8), picket-allowlist(5)\n",
	    out);
}

static void
print_options(const char *title, unsigned groups)
{
	for (const struct flag *f = option_table; f->name != NULL; f++) {
		int used;

		if (!(f->group & groups))
			continue;
		if (title != NULL)
			printf("\n%s:\n", title);
		title = NULL;
		used = printf("  %s%s%s", f->name, f->value == NULL ? "" : " ",
		    f->value == NULL ? "" : f->value);
		if (used > HELP_COLUMN - 2) {
			putchar('\n');
			used = 0;
		}
		printf("%*s%s\n", HELP_COLUMN - used, "", f->help);
	}
}

static void
print_presets(void)
{
	int used = 0;

	puts("\nPresets:");
	for (const struct preset *p = presets; p->name != NULL; p++) {
		if (used + strlen(p->name) > HELP_WIDTH) {
			putchar('\n');
			used = 0;
		}
		used += printf("%s @%s", used == 0 ? " " : "", p->name);
	}
	putchar('\n');
}

void
help_command(const struct command *command)
{
	size_t len;

	printf("usage: picket %s %s\n\n  %s\n", command->name,
	    command->synopsis, command->summary);
	for (size_t i = 0; i < nitems(headings); i++)
		print_options(headings[i].title,
		    headings[i].groups & command->takes);
	if (command->takes & TAKES_POLICY)
		print_presets();
	puts("\nExamples:");
	for (const char *line = command->examples; *line != '\0';
	     line += len + (line[len] == '\n')) {
		len = strcspn(line, "\n");
		printf("  %.*s\n", (int)len, line);
	}
}
