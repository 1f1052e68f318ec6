/* Mistakes in the input are gathered, so that one run shows them all. */
#ifndef CLI_PROBLEM_H
#define CLI_PROBLEM_H

#include "common/policy/policy.h"

/* The envelope's error codes. */
#define PROBLEM_USAGE	"invalid_arguments"
#define PROBLEM_POLICY	"invalid_policy"
#define PROBLEM_FILE	"unreadable_file"
#define PROBLEM_MACHINE "unsupported_machine"

void problem(const char *code, const char *format, ...) PRINTF_LIKE(2, 3);
/* A refused entry. This is a policy's `refuse`. */
void problem_at(const struct location *, const char *cause);
/* Names the config's field, and index unless -1, if none is at fault yet. */
void problem_blame(const char *field, long index);
bool problems_found(void);
/* Prints them on stderr: in that command's envelope, or for NULL as lines. */
_Noreturn void problems_exit(const char *envelope, int status);

#endif
