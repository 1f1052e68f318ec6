/*
 * All that auditd knows. It lies in the ledger, without pointers, so that a
 * restart loses none of it.
 */
#ifndef AUDITD_EVIDENCE_H
#define AUDITD_EVIDENCE_H

#include "proto/event.h"
#include "proto/ask.h"
#include "proto/probe.h"

/* For each of: all that is allowed, other questions, refused connections. */
#define SIGHTINGS_EACH 8192
#define FINDINGS_MAX   64
#define DENIALS_MAX    256
#define UNRESOLVED_MAX 256
#define ACCOUNTS_MAX   16
#define NEEDS_MAX      4096
/* Rows that have actors, and the actors of each. */
#define CASTS_MAX 1024
#define CAST_SIZE 8

enum activity {
	ACTIVITY_QUERY,
	ACTIVITY_CONNECTION,
};

/* What was tried, and what became of it. */
struct attempt {
	struct name name;	/* len is 0 if we know only the address */
	struct address address; /* with a name, only for VERDICT_WRONG_NAME */
	uint8_t verdict;
	uint8_t activity;
	uint8_t protocol;
	uint16_t number; /* the type of a question, or the port */
};

struct sighting {
	struct attempt attempt;
	uint64_t count;
	uint64_t first_seen;
	uint64_t last_seen;
};

/* A port of a name that the job connected to, or may have. */
struct need {
	struct name name;
	uint8_t protocol;
	uint16_t port;
};

/* The actors of the row that an attempt belongs to. */
struct cast {
	struct attempt row;
	struct part {
		struct actor actor;
		uint64_t count; /* 0 for a free place */
		uint64_t first_seen;
		uint64_t last_seen;
	} parts[CAST_SIZE];
};

/* A storage account that has been opened. */
struct account {
	struct name name;
	bool by_step; /* and not by the Worker */
};

struct finding {
	struct msg_finding what;
	uint64_t count;
	uint64_t first_seen;
};

extern struct evidence {
	uint64_t started;
	uint64_t started_ms; /* the same, by now_ms() */
	bool ready;
	struct msg_controls controls;
	bool critical;
	bool dnsd_died; /* and what it had not yet told us is lost */
	bool drifted[CONTROLS];
	struct msg_counters counters;
	uint64_t queries[VERDICTS];
	uint64_t unretained[VERDICTS]; /* queries that no sighting holds */
	uint64_t unattributed_queries; /* for storage accounts */
	uint64_t samples;
	uint64_t unretained_samples;
	uint64_t unparsed_samples;
	uint64_t lost_findings;
	uint64_t lost_facts;
	uint64_t lost_actors;
	uint64_t lost_denials;
	uint64_t flow_log_bytes;
	uint64_t flow_log_lost;
	uint64_t passed_samples;
	bool usage_is_partial; /* a connection may have gone unseen */
	struct ruleset used;   /* besides what the needs and the queries show */

	size_t nfindings;
	size_t nunresolved;
	size_t nfacts[INVENTORY_LISTS];
	size_t nneeds;
	size_t nsightings;
	size_t ncasts;
	size_t naccounts;
	struct account accounts[ACCOUNTS_MAX];
	size_t ndenials;
	struct {
		struct denial what;
		uint64_t count;
	} denials[DENIALS_MAX];
	struct finding findings[FINDINGS_MAX];
	struct name unresolved[UNRESOLVED_MAX];
	struct msg_inventory facts[INVENTORY_LISTS][INVENTORY_MAX];
	struct need needs[NEEDS_MAX]; /* sorted */
	struct sighting sightings[3 * SIGHTINGS_EACH];
	struct cast casts[CASTS_MAX];
} * evidence;

/* Is it a refusal that some policy could have spared the job? */
bool verdict_violates(enum verdict);
/* Refusals first, then by destination, so that one row's attempts adjoin. */
int attempt_compare(const struct attempt *, const struct attempt *);
/* The same, up to the destination: 0 for attempts that share a row. */
int attempt_compare_row(const struct attempt *, const struct attempt *);

void evidence_open(void);
/* Like wall_ms(), but no step of the clock since the start shows in it. */
uint64_t evidence_now(void);
struct sighting *evidence_find(const struct attempt *);
/* NULL if there is no room for a new sighting. */
struct sighting *evidence_count(const struct attempt *, uint64_t count);
void evidence_add_finding(const struct msg_finding *);
void evidence_add_fact(const struct msg_inventory *);
void evidence_add_unresolved(const struct name *);

#endif
