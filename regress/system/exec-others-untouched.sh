#!/bin/bash
# Other processes, of the same user too, keep their network and resolver.
. regress/harness/system.sh

far_start
mounts=$(cat /proc/self/mountinfo)
guard_start --allow allowed.test:7000
blocked tcp $OTHER4 7000
as_user dial-glibc other.test 7000 outsider
expect $OTHER4 "$(lookup @$THIRD6 other.test)"
far_got "dns udp $THIRD6 other.test"
expect "nameserver $UPSTREAM4" "$(cat /etc/resolv.conf)"
matches '^nameserver 127\.' "$(job cat /etc/resolv.conf)"
expect "$mounts" "$(cat /proc/self/mountinfo)"
guard_stop
report 'all(.network[]; .destination != "other.test")'
