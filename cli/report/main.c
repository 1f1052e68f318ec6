/* picket report. It needs no rights but to read the files. */
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/report/render.h"
#include "cli/report/running.h"
#include "common/policy/input.h"
#include "common/policy/problem.h"
#include "proto/event.h"

#define RUNNING_REPORTS "/run/picket/*/report.json"

/* The row of --format in options.c has the same names. */
static const struct format {
	const char *name;
	renderer *render;
} formats[] = {
	{ "text", render_text },
	{ "markdown", render_markdown },
	{ "json", render_json },
	{ "html", render_html },
	{ "allowlist", render_allowlist },
	{ "record", render_record },
	{ "annotations", render_annotations },
};

static renderer *
find_renderer(const char *name)
{
	for (size_t i = 0; name != NULL && i < nitems(formats); i++) {
		if (strcmp(name, formats[i].name) == 0)
			return formats[i].render;
	}
	return render_text;
}

/* Notes a problem if it returns NULL. */
static json_t *
load(const char *path, struct input *in)
{
	char cause[LOG_LINE_MAX];
	json_t *json;

	if (strcmp(path, "-") == 0 ?
		!input_from_fd(in, dup(STDIN_FILENO), REPORT_MAX) :
		!input_read(in, NULL, path, REPORT_MAX)) {
		problem(PROBLEM_FILE, "cannot read %s: %s", path,
		    strerror(errno));
		return NULL;
	}
	if ((json = report_parse(in->text, in->size, cause)) == NULL)
		problem(PROBLEM_FILE, "%s: %s", path, cause);
	return json;
}

int
report_main(struct options *o)
{
	json_t *all = NULL, *json, *index = json_object();
	char **paths = o->words;
	struct input in = { 0 };
	bool is_changed = false;
	struct report report;
	glob_t running;

	if (o->nwords == 0) {
		if (glob(RUNNING_REPORTS, 0, NULL, &running) != 0)
			fatalx("no guard has a report in /run/picket; name a "
			       "file that \"picket exec --report FILE\" wrote");
		paths = running.gl_pathv;
	}
	for (; *paths != NULL; paths++) {
		enum pulse pulse = o->nwords == 0 ? running_refresh(*paths) :
						    PULSE_ALIVE;

		free(in.text);
		if ((json = load(*paths, &in)) == NULL)
			continue;
		is_changed |= running_mark_if_stale(json, pulse);
		if (all == NULL) {
			all = json;
		} else {
			report_merge(all, json, index);
			json_decref(json);
			is_changed = true;
		}
	}
	if (problems_found())
		problems_exit(NULL, EXIT_FAILURE);
	report = report_model(all, is_changed ? NULL : in.text);
	find_renderer(o->format)(stdout, &report);
	return EXIT_SUCCESS;
}
