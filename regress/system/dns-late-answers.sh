#!/bin/bash
# A lost query is asked again, and a slow answer is waited for.
. regress/harness/system.sh

far_start
zone <<EOF
lost.wild.test 60 A $ALLOWED4
lost.wild.test silent
slow.wild.test 60 A $OTHER4
slow.wild.test slow 3
EOF
guard_start --allow '*.wild.test:7000'
job lookup lost.wild.test >answer &
far_got "dns udp $UPSTREAM4 lost.wild.test A"
unzone silent
wait $!
expect $ALLOWED4 "$(cat answer)"
expect $OTHER4 "$(job lookup slow.wild.test)"
