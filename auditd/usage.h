/* Which ports of which names the job needs, and so which rules it uses. */
#ifndef AUDITD_USAGE_H
#define AUDITD_USAGE_H

#include <jansson.h>

#include "auditd/evidence.h"

/* Takes the sample of a new connection, which the policy `allows` or not. */
void usage_note(const struct address *, uint8_t protocol, uint16_t port,
    bool allows);
/* A connection whose name the name check has read. */
void usage_note_name(const struct attempt *);
/* Only a name, a protocol and a port. The needs of one name adjoin. */
const struct need *usage_needs(const struct name *, size_t *count);
/* Has a rule that name, protocol and port? */
bool usage_is_listed(const struct need *);
struct match usage_match(const struct name *, struct ruleset *);
/* The name that a question is allowed by: for apt's SRV, the host's. */
struct name usage_subject(const struct attempt *);

/* The report's "policy". */
json_t *usage_describe(void);

#endif
