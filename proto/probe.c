#include "proto/probe.h"

static bool
text_valid(const char *text, size_t size)
{
	return memchr(text, '\0', size) != NULL &&
	    text[strspn(text, ACTOR_LETTERS "?")] == '\0';
}

bool
service_name_valid(const char unit[SERVICE_NAME_MAX])
{
	return memchr(unit, '\0', SERVICE_NAME_MAX) != NULL &&
	    unit[strspn(unit, ACTOR_LETTERS "@:")] == '\0';
}

bool
actor_valid(const struct actor *a)
{
	bool valid = a->kind < ACTOR_KINDS &&
	    text_valid(a->name, sizeof(a->name)) &&
	    text_valid(a->step, sizeof(a->step));

	for (size_t i = 0; valid && i < ACTOR_PARENTS_MAX; i++)
		valid = text_valid(a->parents[i], sizeof(a->parents[i]));
	return valid;
}
