/* What the writers of the HTML page and of its timeline share. */
#ifndef CLI_REPORT_MARKUP_H
#define CLI_REPORT_MARKUP_H

#include <stdio.h>

#include "cli/report/wording.h"

/* The class in page.css for each enum colour. */
extern const char *const colour_classes[];

/*
 * Writes `markup` as it is, and then `text`, escaped so that it is safe in an
 * element or in a quoted attribute.
 */
void html_put(FILE *, const char *markup, const char *text);

#endif
