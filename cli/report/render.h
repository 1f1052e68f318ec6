/*
 * The formats. No line of any of them starts with text from the report, since
 * a runner takes a line that starts with "::" for a command.
 */
#ifndef CLI_REPORT_RENDER_H
#define CLI_REPORT_RENDER_H

#include <stdio.h>

#include "cli/report/suggest.h"
#include "cli/report/wording.h"

typedef void renderer(FILE *, const struct report *);

renderer render_allowlist, render_annotations, render_html, render_json,
    render_markdown, render_record, render_text;
/* What "picket exec" says at its end. */
renderer render_summary;

/* JSON on one line, in which nothing means anything to a runner. */
char *json_text(const json_t *);

#endif
