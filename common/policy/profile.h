/* A profile is a data file with the rules that a CI platform itself needs. */
#ifndef COMMON_POLICY_PROFILE_H
#define COMMON_POLICY_PROFILE_H

#include "common/policy/compiler.h"

/*
 * Reads the files into memory. This must happen before root is dropped, since
 * the job's user may be unable to read them.
 */
void profile_read(const struct compiler *);
/*
 * Chooses the profile, and reads the runner's settings if they are needed. Then
 * adds the profile's rules, and refuses the user's rules that conflict.
 */
void profile_apply(struct compiler *);

#endif
