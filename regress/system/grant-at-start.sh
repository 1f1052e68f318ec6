#!/bin/bash
# Exact names are resolved and granted at the start. A name that fails or gets
# no answer does not stop the start.
. regress/harness/system.sh

far_start
zone <<<'silent.test hold'
guard_start --allow={allowed,dead,silent}.test:7000
await granted $ALLOWED4
await granted $ALLOWED6
reaches tcp $ALLOWED4 7000
reaches tcp $ALLOWED6 7000
blocked tcp $OTHER4 7000
expect NXDOMAIN "$(job rcode dead.test)"
guard_stop
report '.mode == "block" and (.unresolved | index("dead.test"))'
report '.unresolved | index("allowed.test") | not'
