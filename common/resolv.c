#include <stdio.h>

#include "common/resolv.h"

bool
resolv_conf_write(int fd, const struct plan_dns *dns,
    const struct address *front)
{
	char text[NAME_TEXT_MAX];
	bool ok;

	ok = dprintf(fd, "# Written by Picket.\nnameserver %s\n",
		 address_to_text(front, text)) > 0;
	for (size_t i = 0; ok && i < dns->nsearch; i++)
		ok = dprintf(fd, "%s %s%s", i == 0 ? "search" : "",
			 name_to_text(&dns->search[i], text),
			 i + 1 == dns->nsearch ? "\n" : "") > 0;
	if (ok && dns->options[0] != '\0')
		ok = dprintf(fd, "options %s\n", dns->options) > 0;
	return ok;
}
