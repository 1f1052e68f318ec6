#!/bin/bash
# No answer leaves before its grant, and the wait does not lengthen the grant.
. regress/harness/system.sh

far_start
zone <<<"a.wild.test 60 A $ALLOWED4"
guard_start --allow '*.wild.test:7000'
freeze "$(role_pid fwd)"
job lookup a.wild.test >answer &
far_got "dns udp $UPSTREAM4 a.wild.test A"
sleep 3 # the time in the queue
expect '' "$(cat answer)"
thaw
wait $!
expect $ALLOWED4 "$(cat answer)"
between 1 87 "$(grant_left $ALLOWED4)"
