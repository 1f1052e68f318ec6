/*
 * The timeline of the HTML page. It has a lane for each workflow step, with a
 * mark where that step first tried a destination.
 */
#ifndef CLI_REPORT_TIMELINE_H
#define CLI_REPORT_TIMELINE_H

#include <stdio.h>

#include "cli/report/model.h"

void html_timeline(FILE *, const struct report *);

#endif
