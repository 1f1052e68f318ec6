#include <stdio.h>
#include <stdlib.h>

#include "cli/envelope.h"
#include "common/log.h"

static void
print(FILE *out, const char *command, const char *status, const char *key,
    json_t *body)
{
	json_t *envelope = json_pack("{si ss ss ss ss so}", "schema_version", 1,
	    "command", command, "status", status, "fence_version",
	    PICKET_VERSION, "picket_version", PICKET_VERSION, key, body);
	char *line = json_dumps(envelope, JSON_COMPACT | JSON_ENSURE_ASCII);

	if (line == NULL)
		fatalx("cannot write the result as JSON");
	fprintf(out, "%s\n", line);
	free(line);
	json_decref(envelope);
}

void
envelope_success(const char *command, json_t *data)
{
	print(stdout, command, "success", "data", data);
}

void
envelope_error(const char *command, const char *code, const char *message,
    const char *field, long index)
{
	bool blamed = field[0] != '\0';

	print(stderr, command, "error", "error",
	    json_pack("{ss ss ss* so*}", "code", code, "message", message,
		"field", blamed ? field : NULL, "index",
		blamed && index >= 0 ? json_integer(index) : NULL));
}
