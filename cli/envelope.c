#include <stdio.h>
#include <stdlib.h>

#include "cli/envelope.h"
#include "common/log.h"

static void
print_open(FILE *out, const char *command, const char *status, const char *key,
    json_t *body)
{
	char *members = json_dumps(body,
	    JSON_COMPACT | JSON_ENSURE_ASCII | JSON_EMBED);

	if (members == NULL)
		fatalx("cannot write the result as JSON");
	fprintf(out,
	    "{\"schema_version\":1,\"command\":\"%s\",\"status\":\"%s\","
	    "\"fence_version\":\"%s\",\"picket_version\":\"%s\",\"%s\":{%s",
	    command, status, PICKET_VERSION, PICKET_VERSION, key, members);
	free(members);
	json_decref(body);
}

void
envelope_open(const char *command, json_t *data)
{
	print_open(stdout, command, "success", "data", data);
}

void
envelope_close(FILE *out)
{
	fputs("}}\n", out);
}

void
envelope_success(const char *command, json_t *data)
{
	envelope_open(command, data);
	envelope_close(stdout);
}

void
envelope_error(const char *command, const struct problems *p)
{
	bool has_field = p->field[0] != '\0';

	print_open(stderr, command, "error", "error",
	    json_pack("{ss ss ss* so*}", "code", p->code, "message", p->text,
		"field", has_field ? p->field : NULL, "index",
		has_field && p->index >= 0 ? json_integer(p->index) : NULL));
	envelope_close(stderr);
}
