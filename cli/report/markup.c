#include <string.h>

#include "cli/report/markup.h"

const char *const colour_classes[] = {
	[COLOUR_GREEN] = "good",
	[COLOUR_YELLOW] = "warn",
	[COLOUR_RED] = "bad",
};

void
html_put(FILE *out, const char *markup, const char *text)
{
	fputs(markup, out);
	while (*text != '\0') {
		size_t plain = strcspn(text, "&<>\"'");

		fwrite(text, 1, plain, out);
		text += plain;
		if (*text != '\0')
			fprintf(out, "&#%d;", *text++);
	}
}
