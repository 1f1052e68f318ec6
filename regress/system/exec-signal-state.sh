#!/bin/bash
# The command does not inherit the signals that Picket blocks or ignores.
. regress/harness/system.sh

expect "$(env --default-signal grep -E '^Sig(Blk|Ign)' /proc/self/status)" \
    "$(env --default-signal picket exec -- \
    grep -E '^Sig(Blk|Ign)' /proc/self/status)"
exits 7 env --ignore-signal=CHLD picket exec -- sh -c 'exit 7'
