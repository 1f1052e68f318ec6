/*
 * A problem is a mistake in the user's input, or something that the machine
 * lacks. Problems are collected in one list for the process, so that one run
 * shows them all.
 */
#ifndef COMMON_POLICY_PROBLEM_H
#define COMMON_POLICY_PROBLEM_H

#include "common/policy/policy.h"

/* The error codes of the JSON output. */
#define PROBLEM_USAGE	"invalid_arguments"
#define PROBLEM_POLICY	"invalid_policy"
#define PROBLEM_FILE	"unreadable_file"
#define PROBLEM_MACHINE "unsupported_machine"

struct problems {
	char *text; /* an escaped line for each problem */
	/* These describe the first problem. */
	const char *code;
	char field[64]; /* the key in a --config file, or empty */
	long index;	/* the entry of that file's allowlist, or -1 */
};

typedef void problems_printer(const struct problems *);

/* Adds a problem to the list. */
void problem(const char *code, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds a problem with a policy's entry. It serves as struct policy's refuse. */
void problem_at(const struct location *, const char *cause);
/* Sets the field and the index of the next problem, if that is the first. */
void problem_set_field(const char *field, long index);
bool problems_found(void);
/* Prints the problems and exits. With NULL, they go to stderr as lines. */
_Noreturn void problems_exit(problems_printer *, int status);

#endif
