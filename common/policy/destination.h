/* One destination as people write it, to a rule and back. */
#ifndef COMMON_POLICY_DESTINATION_H
#define COMMON_POLICY_DESTINATION_H

#include "common/policy/plan.h"

#define PORT_DEFAULT 443
/* Room for any entry, and for why one is refused. */
#define ENTRY_MAX 320
#define CAUSE_MAX 512

enum dialect {
	DIALECT_PICKET,
	DIALECT_ANY_DEPTH, /* a leading "*." means "**." */
};

/*
 * Each fills in a rule of the user's. If it returns false, `cause` says what
 * is wrong and what to write instead.
 */
bool destination_parse(struct rule *, const char *entry, enum dialect,
    char cause[CAUSE_MAX]);
/* The four words of "hostname|ip|cidr DESTINATION tcp|udp PORT". */
bool destination_parse_long(struct rule *, const char *const words[4],
    enum dialect, char cause[CAUSE_MAX]);
bool destination_starts_long(const char *word);

/* Each returns `text`: only the name, address or network; a whole entry. */
const char *destination_host(const struct rule *, char text[NAME_TEXT_MAX]);
const char *destination_entry(const struct rule *, char text[NAME_TEXT_MAX]);
/* The shortest entry that gives the rule. */
const char *destination_line(const struct rule *, char text[NAME_TEXT_MAX]);
/* "tcp" or "udp"; for a service, "dns". */
const char *destination_protocol(const struct rule *);

/* Decimal digits and nothing else, up to `max`. */
bool number_from_text(unsigned *, const char *, unsigned max);

#endif
