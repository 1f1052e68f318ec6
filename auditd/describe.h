/* The pieces of JSON that the report and the flow log share. */
#ifndef AUDITD_DESCRIBE_H
#define AUDITD_DESCRIBE_H

#include <jansson.h>

#include "auditd/evidence.h"

#define PROTOCOL_TEXT_MAX sizeof("protocol_255")

/* Adds a member and takes it over. Failure is fatal. */
void put(json_t *object, const char *key, json_t *value);
void put_count(json_t *object, const char *key, uint64_t);
void put_text(json_t *object, const char *key, const char *);
/* For text from outside. */
json_t *escaped(const char *);

const char *destination_text(const struct attempt *, char text[NAME_TEXT_MAX]);
const char *protocol_text(uint8_t, char text[PROTOCOL_TEXT_MAX]);
const char *decision_text(enum verdict);
const char *reason_text(enum verdict);
/* destination_kind, destination, decision, and for a refusal the reason. */
json_t *describe_destination(const struct attempt *);
/* kind, and query_type or protocol and port. */
json_t *describe_activity(const struct attempt *);
json_t *describe_finding(const struct finding *);

#endif
