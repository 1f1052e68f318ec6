#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include <jansson.h>

/* Logs what a report says was allowed and blocked, a line a destination. */
void summary_log(const json_t *report);

#endif
