#!/bin/bash
# --upstream replaces the machine's resolver, and may be IPv6.
. regress/harness/system.sh

far_start
guard_start --allow allowed.test:7000 --upstream $THIRD6
reaches tcp allowed.test 7000
far_got "dns udp $THIRD6 allowed.test A"
far_never $UPSTREAM4
