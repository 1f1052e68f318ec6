/*
 * Prints a subcommand's result as one line of JSON. The outer object, or
 * envelope, has the members that Fence gives it.
 */
#ifndef CLI_ENVELOPE_H
#define CLI_ENVELOPE_H

#include <stdio.h>

#include <jansson.h>

#include "common/policy/problem.h"

/* Prints a result on stdout, and releases `data`. */
void envelope_success(const char *command, json_t *data);
/* The same in two calls, between which the caller prints more members. */
void envelope_open(const char *command, json_t *data);
void envelope_close(FILE *);
/* Prints an error on stderr. */
void envelope_error(const char *command, const struct problems *);

#endif
