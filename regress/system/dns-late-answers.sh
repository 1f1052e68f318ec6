#!/bin/bash
# A lost query is asked again, and a slow answer is waited for.
. regress/harness/system.sh

far_start
zone <<EOF
lost.wild.test 60 A $ALLOWED4
lost.wild.test lose-first
slow.wild.test 60 A $OTHER4
slow.wild.test slow 3
EOF
guard_start --allow '*.wild.test:7000'
expect $ALLOWED4 "$(job lookup lost.wild.test)"
between 2 4 "$(queries lost.wild.test)"
expect $OTHER4 "$(job lookup slow.wild.test)"
