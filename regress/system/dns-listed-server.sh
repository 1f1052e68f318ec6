#!/bin/bash
# A server that a rule lists is reached, and its answers grant nothing.
. regress/harness/system.sh

far_start
guard_start --allow "ip $THIRD4 udp 53"
expect $OTHER4 "$(job lookup @$THIRD4 other.test)"
far_got "dns udp $THIRD4 other.test A"
blocked tcp $OTHER4 7000
expect REFUSED "$(job rcode @$THIRD4 +tcp other.test)"
expect REFUSED "$(job rcode @$THIRD6 other.test)"
far_never "tcp $THIRD4|$THIRD6"
