#include <stdio.h>
#include <string.h>

#include "cli/summary.h"
#include "common/log.h"

#define ROWS_MAX 20 /* for each decision */

static const char *
text_of(const json_t *object, const char *key, const char *otherwise)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text != NULL ? text : otherwise;
}

static void
log_row(const json_t *row, const char *label)
{
	const json_t *activity;
	char tried[256] = "";
	size_t i;

	json_array_foreach(json_object_get(row, "activities"), i, activity) {
		json_int_t port = json_integer_value(
		    json_object_get(activity, "port"));
		size_t len = strlen(tried);
		const char *what = text_of(activity, "protocol", "DNS");

		if (port != 0)
			snprintf(&tried[len], sizeof(tried) - len, "%s%s %lld",
			    len > 0 ? ", " : "", what, port);
		else if (strstr(tried, what) == NULL)
			snprintf(&tried[len], sizeof(tried) - len, "%s%s",
			    len > 0 ? ", " : "", what);
	}
	log_warnx("%s %s (%s%s)", label,
	    text_of(row, "destination", "other destinations"),
	    tried[0] != '\0' ? tried : "too many to keep",
	    strcmp(text_of(row, "reason", ""), "wildcard_budget") == 0 ?
		"; past the --wildcard-budget" :
		"");
}

static void
log_rows(const json_t *report, const char *decision, const char *label)
{
	const json_t *row;
	size_t i, count = 0;

	json_array_foreach(json_object_get(report, "network"), i, row) {
		if (strcmp(text_of(row, "decision", ""), decision) == 0 &&
		    count++ < ROWS_MAX)
			log_row(row, label);
	}
	if (count > ROWS_MAX)
		log_warnx("%s %zu more; --report FILE lists them", label,
		    count - ROWS_MAX);
}

void
summary_log(const json_t *report)
{
	const json_t *name;
	size_t i;

	json_array_foreach(json_object_get(report, "unresolved"), i, name) {
		if (i < ROWS_MAX && json_is_string(name))
			log_warnx("listed, but did not resolve: %s",
			    json_string_value(name));
	}
	log_rows(report, "allowed", "allowed");
	log_rows(report, "blocked", "blocked");
	log_rows(report, "would_block", "would block");
}
