#!/bin/bash
# An upstream may lack EDNS, or lose the first two queries.
. regress/harness/system.sh

far_start
zone <<EOF
old.wild.test 60 A $ALLOWED4
old.wild.test no-edns
lossy.wild.test 60 A $OTHER4
lossy.wild.test lose-first 2
EOF
guard_start --allow '*.wild.test:7000'
expect $OTHER4 "$(job lookup lossy.wild.test)"
expect $ALLOWED4 "$(job lookup old.wild.test)"
