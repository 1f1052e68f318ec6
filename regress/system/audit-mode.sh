#!/bin/bash
# Audit mode blocks nothing, and reports what block mode would have stopped.
. regress/harness/system.sh

far_start
guard_start --mode audit --allow allowed.test:7000
reaches tcp allowed.test 7000
expect $OTHER4 "$(job lookup other.test)"
reaches tcp $OTHER4 7000
reaches tcp $ALLOWED4 7001
reaches tcp 2001:db8:1::77 7001
job py '
import socket
socket.socket(type=socket.SOCK_DGRAM).sendto(b"loose", ("198.18.0.9", 7000))'
far_got 'udp 198.18.0.9 7000 loose'
guard_stop

tried='def tried(p; n): any(.activities[]; .protocol == p and .port == n);'
report '.mode == "audit" and all(.network[]; .decision != "blocked")'
report 'row("allowed.test"; "allowed").count > 0'
report "$tried"'row("other.test"; "would_block") | tried("tcp"; 7000)'
report "$tried"'row("allowed.test"; "would_block") |
    tried("tcp"; 7001) and (tried("tcp"; 7000) | not)'
report "$tried"'row("2001:db8:1::77"; "would_block") | tried("tcp"; 7001)'
report "$tried"'row("198.18.0.9"; "would_block") | tried("udp"; 7000)'
