#include <sys/stat.h>

#include <resolv.h>
#include <stdio.h>

#include "common/log.h"
#include "common/resolv.h"

char *
resolv_conf_text(const struct plan_dns *dns, const struct address *stub)
{
	char word[NAME_TEXT_MAX], *text;
	size_t size;
	FILE *file = open_memstream(&text, &size);

	if (file == NULL)
		fatal("open_memstream");
	fprintf(file, "# Written by Picket.\nnameserver %s\n",
	    address_to_text(stub, word));
	for (size_t i = 0; i < dns->nsearch; i++)
		fprintf(file, "%s %s%s", i == 0 ? "search" : "",
		    name_to_text(&dns->search[i], word),
		    i + 1 == dns->nsearch ? "\n" : "");
	if (dns->options[0] != '\0')
		fprintf(file, "options %s\n", dns->options);
	if (fclose(file) == EOF)
		fatal("open_memstream");
	return text;
}

bool
resolv_conf_is_link(void)
{
	struct stat st;

	return lstat(_PATH_RESCONF, &st) == 0 && S_ISLNK(st.st_mode);
}
