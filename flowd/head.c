#include <string.h>

#include "common/address.h"
#include "flowd/head.h"

bool
head_add_name(struct head *head, struct cursor text)
{
	char string[sizeof(struct name)] = "";
	size_t len = cursor_left(&text);
	struct address literal;

	if (head->nnames == nitems(head->names) || len >= sizeof(string))
		return false;
	cursor_copy(&text, string, len);
	if (strlen(string) != len || address_from_text(&literal, string) ||
	    !name_from_text(&head->names[head->nnames], string))
		return false;
	head->nnames++;
	return true;
}
