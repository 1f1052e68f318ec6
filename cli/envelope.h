/* A command's result as one line of JSON, in the form that Fence gives it. */
#ifndef CLI_ENVELOPE_H
#define CLI_ENVELOPE_H

#include <stdio.h>

#include <jansson.h>

/* To stdout. Takes the reference to `data`. */
void envelope_success(const char *command, json_t *data);
/* The same in two steps, between which more members of `data` are printed. */
void envelope_open(const char *command, json_t *data);
void envelope_close(FILE *);
/* To stderr. An empty field, and an index of -1, are left out. */
void envelope_error(const char *command, const char *code, const char *message,
    const char *field, long index);

#endif
