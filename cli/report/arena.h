/*
 * A large report is a million small allocations, which cost a third of the
 * time to render it. Here they are cut from one block that is never freed.
 */
#ifndef CLI_REPORT_ARENA_H
#define CLI_REPORT_ARENA_H

#include <jansson.h>

/* As json_loadb(3). */
json_t *arena_parse(const char *text, size_t size, json_error_t *);

#endif
