#!/bin/bash
# A wildcard's address opens with its answer, for the rule's port only.
. regress/harness/system.sh

far_start
zone <<EOF
a.wild.test 60 A $ALLOWED4
a.wild.test 60 AAAA $ALLOWED6
EOF
guard_start --allow '*.wild.test:7000'
blocked tcp $ALLOWED4 7000
expect $ALLOWED4 "$(job lookup a.wild.test)"
reaches tcp $ALLOWED4 7000
blocked tcp $ALLOWED4 7001
blocked udp $ALLOWED4 7000
blocked tcp $ALLOWED6 7000
