#!/bin/bash
# Allowed queries and audit mode are never held for attribution. Their process
# is named if its socket stays open long enough.
. regress/harness/system.sh

far_start
zone <<-EOF
	slow.wild.test slow 0.5
	slow.wild.test 60 A $ALLOWED4
	slow.test slow 0.5
	slow.test 60 A $OTHER4
EOF
guard_start --mode audit --allow '*.wild.test'
expect $ALLOWED4 "$(job lookup slow.wild.test)"
expect $OTHER4 "$(job lookup slow.test)"
job py '
import socket, time
s = socket.create_connection(("198.51.100.101", 7000))
time.sleep(0.5)'
lacks 'held' "$(nft list ruleset 2>&1)"
guard_stop

report 'row("slow.wild.test"; "allowed").actors[0].name == "dig"'
report 'row("slow.test"; "would_block").actors[0].name == "dig"'
report 'row("198.51.100.101"; "would_block").actors[0].name | test("python")'
