/* What the parts of the HTML page share. */
#ifndef CLI_REPORT_HTML_H
#define CLI_REPORT_HTML_H

#include "cli/report/render.h"

/* The style sheet's classes. */
extern const char *const tone_classes[];

/* Writes our own markup, then text that is safe in a node or an attribute. */
void html_put(FILE *, const char *markup, const char *text);
void html_timeline(FILE *, const struct report *);

#endif
