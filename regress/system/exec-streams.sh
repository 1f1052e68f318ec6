#!/bin/bash
# Arguments, environment, directory and streams pass through as they are.
. regress/harness/system.sh

expect '[a b][][--mode][*]' "$(guard -- printf '[%s]' 'a b' '' --mode '*')"
expect 'two words' "$(WORD='two words' guard -- printenv WORD)"
expect $WORK "$(guard -- pwd)"
expect 0027 "$(umask 027 && guard -- sh -c umask)"
head -c 1M /dev/urandom >data
guard -- cat <data >copy
cmp data copy
expect '' "$(guard -- sh -c 'echo aside >&2' 2>log)"
matches '^aside$' "$(cat log)"

# Only the command has its output open, so a closed pipe ends it.
expect y "$( (guard -- yes || echo $? >status) | head -n 1)"
expect 141 "$(cat status)"
